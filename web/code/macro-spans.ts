import type { Span } from "../../shared/diagnostics.ts";

/** `macros` is schema 1, and `templates` is schema 2. */
export type Syntax = "macros" | "templates" | "sillytavern";

export interface MacroSpan extends Span {
  kind: "macro" | "tag" | "comment";
}

// A raw section is one token, so that the braces in it are passed over.
const OWN_TOKENS = /(\{%\s*raw\s*%\})[^]*?(\{%\s*endraw\s*%\}|$)|\{%[^%]*%\}|\{\{(?!\{[^{])|\}\}/g;
const SILLYTAVERN_TOKENS = /<(?:user|bot|char)>|\{\{(?!\{[^{])|\}\}/gi;

/** Where to colour a block's text. This only looks at brackets: what they mean is for the daemon to say. */
export function macroSpans(text: string, syntax: Syntax): MacroSpan[] {
  const spans: MacroSpan[] = [];
  const open: number[] = [];
  for (const match of text.matchAll(syntax === "sillytavern" ? SILLYTAVERN_TOKENS : OWN_TOKENS)) {
    const { 0: token, 1: rawStart, 2: rawEnd, index: start } = match;
    const end = start + token.length;
    if (token === "{{") {
      open.push(start);
    } else if (token === "}}") {
      const from = open.pop();
      if (from === undefined) continue;
      const isComment = syntax === "sillytavern" && text.startsWith("{{//", from);
      spans.push({ start: from, end, kind: isComment ? "comment" : "macro" });
    } else if (rawStart) {
      spans.push({ start, end: start + rawStart.length, kind: "tag" });
      if (rawEnd) spans.push({ start: end - rawEnd.length, end, kind: "tag" });
    } else {
      spans.push({ start, end, kind: token.startsWith("<") ? "macro" : "tag" });
    }
  }
  return spans;
}
