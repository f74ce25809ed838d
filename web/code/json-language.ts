import { json } from "@codemirror/lang-json";
import { bracketMatching, foldGutter, foldKeymap, indentOnInput } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, keymap, lineNumbers, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

// The JSON grammar knows no comments, and would colour the words in them. So it only folds and indents.
const tokens = new MatchDecorator({
  regexp: /"(?:[^"\\]|\\.)*"|(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))|(?<literal>-?\d[\d.eE+-]*|true|false|null)/g,
  decoration: ({ 0: token, groups, input, index }) => {
    const isKey = token.startsWith('"') && /^\s*:/.test(input.slice(index + token.length));
    const kind = isKey ? "key" : groups?.comment ? "comment" : groups?.literal && "literal";
    return kind ? Decoration.mark({ class: `syntax-${kind}` }) : null;
  },
});

const highlighting = ViewPlugin.define(
  (view) => ({
    marks: tokens.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = tokens.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

export const jsonLanguage: Extension = [
  json(),
  highlighting,
  lineNumbers(),
  foldGutter(),
  keymap.of(foldKeymap),
  bracketMatching(),
  indentOnInput(),
];
