/** What is left of a value that a tool has cut short, or that a rule has changed in the middle. */
import type { Span } from "../../shared/diagnostics.ts";
import type { Secret } from "../../shared/secrets.ts";
import { escapeRegExp } from "../../shared/text.ts";

const SHORTEST_PART = 8;
/** Longer than a vendor's prefix, such as `sk-ant-api03-`. */
const ALWAYS_A_PART = 20;

function leastOf(value: string): number {
  return Math.min(Math.max(Math.floor(value.length / 3), SHORTEST_PART), ALWAYS_A_PART);
}

/** Words, and numbers alone, stand in other text too. */
function isDistinct(part: string): boolean {
  return /\d/.test(part) && /[a-z]/i.test(part) && part.isWellFormed();
}

/** Grows a match of a value's start or end for as long as the text agrees with the value. */
function grown(text: string, { start, end }: Span, value: string): Span {
  if (value.startsWith(text.slice(start, end)))
    while (end - start < value.length && text[end] === value[end - start]) end++;
  else while (end - start < value.length && text[start - 1] === value.at(start - end - 1)) start--;
  return { start, end };
}

/** A search for the starts and ends of these values. */
export function partFinder(secrets: Secret[]): (text: string) => (Span & { secret: Secret })[] {
  const edges = secrets
    .filter(({ form, text }) => !form && text.length > SHORTEST_PART && !text.includes("\n"))
    .flatMap((secret) =>
      [secret.text.slice(0, leastOf(secret.text)), secret.text.slice(-leastOf(secret.text))].map((edge) => ({
        edge,
        secret,
      })),
    );
  const byEdge = Map.groupBy(edges, ({ edge }) => edge);
  const anyEdge = new RegExp(`(?=(${[...byEdge.keys()].map(escapeRegExp).join("|") || "(?!)"}))`, "g");
  return (text) =>
    [...text.matchAll(anyEdge)].flatMap(({ 1: edge = "", index }) =>
      (byEdge.get(edge) ?? []).flatMap(({ secret }) => {
        const span = grown(text, { start: index, end: index + edge.length }, secret.text);
        const part = structuredClone(text.slice(span.start, span.end));
        return part !== secret.text && isDistinct(part)
          ? { ...span, secret: { ...secret, form: "part" as const, text: part } }
          : [];
      }),
    );
}
