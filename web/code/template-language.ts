import { autocompletion, type Completion, type CompletionSource, snippetCompletion } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { MacroInfo } from "../../shared/module-api.ts";
import { macroSpans, type Syntax } from "./macro-spans.ts";

const NAME = /[\p{L}\p{N}_.-]*$/u;
const OPENING = /(\{\{\s*|\{%\s*if\s+)[\p{L}\p{N}_.-]*$/u;

function highlighting(syntax: Syntax): Extension {
  return EditorView.decorations.compute(["doc"], ({ doc }) => {
    const marks = macroSpans(doc.toString(), syntax).map(({ start, end, kind }) =>
      Decoration.mark({ class: `syntax-${kind}` }).range(start, end),
    );
    return Decoration.set(marks, true);
  });
}

/** Completes the name, with a field to fill in for each argument that it needs. */
function completionOf({ name, description, args = [] }: MacroInfo, closing: string): Completion {
  const literal = (text: string): string => text.replace(/[{}]/g, "\\$&");
  const fields = args.filter(({ required }) => required).map((argument) => `::\${${argument.name}}`);
  return snippetCompletion(`${literal(name)}${fields.join("")}${literal(closing)}\${}`, {
    label: name,
    detail: description,
  });
}

function completion(names: () => Promise<MacroInfo[]>): CompletionSource {
  return async (context) => {
    const opening = context.matchBefore(OPENING)?.text;
    if (!opening) return null;
    const rest = context.state.sliceDoc(context.pos, context.state.doc.lineAt(context.pos).to);
    const isClosed = opening.startsWith("{%") || /^[^{]*\}\}/.test(rest);
    const closing = isClosed ? "" : opening.startsWith("{{ ") ? " }}" : "}}";
    return {
      from: context.matchBefore(NAME)?.from ?? context.pos,
      options: (await names()).map((name) => completionOf(name, closing)),
      validFor: new RegExp(`^${NAME.source}`, "u"),
    };
  };
}

export function templateLanguage(syntax: Syntax, names: () => Promise<MacroInfo[]>): Extension {
  return [highlighting(syntax), autocompletion({ override: [completion(names)], icons: false, interactionDelay: 0 })];
}
