import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
  snippet,
} from "@codemirror/autocomplete";
import type { MacroInfo } from "../../shared/module-api.ts";
import { translated } from "../i18n/index.ts";
import type { Syntax } from "./macro-spans.ts";

/** What may stand between braces. */
export interface Vocabulary {
  names: MacroInfo[];
  filters: MacroInfo[];
  tools: MacroInfo[];
}

const WORD = String.raw`[\p{L}\p{N}_.-]*`;
const REST_OF_WORD = new RegExp(`^${WORD}`, "u");
/** The word at the cursor, and what leads up to it from the last opening braces. */
const PLACE = new RegExp(
  String.raw`(?<opening>\{\{\s*|\{%\s*if\s+)(?:(?<filter>[^{}]*\|\s*)|(?<tool>iftools::))?(?<word>${WORD})$`,
  "u",
);

type Place = Partial<Record<"opening" | "filter" | "tool" | "word", string>>;

function placeAt({ state, pos }: CompletionContext): Place | undefined {
  return PLACE.exec(state.sliceDoc(state.doc.lineAt(pos).from, pos))?.groups;
}

function candidates({ filter, tool }: Place, syntax: Syntax, { names, filters, tools }: Vocabulary): MacroInfo[] {
  if (filter) return syntax === "sillytavern" ? [] : filters;
  if (tool) return tools.map(({ name }) => ({ name, args: [{ name: "then", required: true }] }));
  return syntax === "templates" ? [...names, ...tools.map(({ name }) => ({ name: `runtime.tool.${name}` }))] : names;
}

/** Where a part of a dotted name starts with the word, or -1. */
function partAt(name: string, word: string): number {
  return `.${name.toLowerCase()}`.indexOf(`.${word}`);
}

/** The stack's own values first, and then the names in which a part starts with the word. */
function ranked(names: MacroInfo[], word: string): MacroInfo[] {
  const rank = ({ name, source }: MacroInfo): number => (partAt(name, word) < 0 ? 2 : 0) + (source === "stack" ? 0 : 1);
  return names.filter(({ name }) => name.toLowerCase().includes(word)).sort((a, b) => rank(a) - rank(b));
}

/** Replaces the whole word, with a field to fill in for each argument that the macro needs. */
function completionOf({ name, description, args = [] }: MacroInfo, opening: string): Completion {
  const literal = (text: string): string => text.replace(/[{}]/g, "\\$&");
  return {
    label: name,
    detail: translated(description),
    apply(view, completion, from, to) {
      const rest = view.state.sliceDoc(to, view.state.doc.lineAt(to).to);
      const isClosed = opening.startsWith("{%") || /^[^{]*\}\}/.test(rest);
      const closing = isClosed ? "" : opening === "{{" ? "}}" : " }}";
      // Outside braces, what follows may be prose, which Chinese does not even set apart with a space.
      const tail = (isClosed ? REST_OF_WORD : /^[\w-]*/).exec(rest)?.[0] ?? "";
      const needed = rest.startsWith(`${tail}::`) ? [] : args.filter(({ required }) => required);
      const fields = needed.map((argument) => `::\${${argument.name}}`).join("");
      snippet(`${literal(name)}${fields}${literal(closing)}\${}`)(view, completion, from, to + tail.length);
    },
  };
}

function offer(context: CompletionContext, syntax: Syntax, vocabulary: Vocabulary): CompletionResult | null {
  const place = placeAt(context);
  if (!place) return null;
  const word = place.word?.toLowerCase() ?? "";
  return {
    from: context.pos - word.length,
    options: ranked(candidates(place, syntax, vocabulary), word).map((name) => completionOf(name, place.opening ?? "")),
    filter: false,
    getMatch({ label }) {
      const start = Math.max(partAt(label, word), label.toLowerCase().indexOf(word));
      return [start, start + word.length];
    },
    update: (_result, _from, _to, next) => offer(next, syntax, vocabulary),
  };
}

export function completionSource(syntax: Syntax, vocabulary: () => Promise<Vocabulary>): CompletionSource {
  return async (context) => (placeAt(context) ? offer(context, syntax, await vocabulary()) : null);
}
