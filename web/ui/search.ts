import type { Span } from "../../shared/diagnostics.ts";

/** Whether any of the texts holds the search, in any case. An empty search matches all. */
export function matches(search: string, ...texts: (string | undefined)[]): boolean {
  const wanted = search.trim().toLowerCase();
  return !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

export function findSpans(search: string, text: string): Span[] {
  const literal = search.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  if (!literal) return [];
  return Array.from(text.matchAll(new RegExp(literal, "gi")), ({ index, 0: found }) => ({
    start: index,
    end: index + found.length,
  }));
}
