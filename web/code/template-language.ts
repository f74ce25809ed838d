import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { completionSource, type Vocabulary } from "./completion.ts";
import { macroSpans, type Syntax } from "./macro-spans.ts";

function highlighting(syntax: Syntax): Extension {
  return EditorView.decorations.compute(["doc"], ({ doc }) => {
    const marks = macroSpans(doc.toString(), syntax).map(({ start, end, kind }) =>
      Decoration.mark({ class: `syntax-${kind}` }).range(start, end),
    );
    return Decoration.set(marks, true);
  });
}

export function templateLanguage(syntax: Syntax, vocabulary: () => Promise<Vocabulary>): Extension {
  return [
    highlighting(syntax),
    autocompletion({ override: [completionSource(syntax, vocabulary)], icons: false, interactionDelay: 0 }),
    // With no list open, Tab moves on as ever.
    Prec.highest(keymap.of([{ key: "Tab", run: acceptCompletion }])),
  ];
}
