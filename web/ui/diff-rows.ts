import { diffArrays, diffWordsWithSpace } from "diff";
import type { Span } from "../../shared/diagnostics.ts";

const CONTEXT_LINES = 3;
const LINES_TIMEOUT_MS = 1000;
const WORDS_MAX_EDITS = 80;

/** A line, with the words in which it differs from its counterpart. */
export interface DiffLine {
  text: string;
  spans: Span[];
}

export type DiffRow =
  | { kind: "same"; text: string }
  | { kind: "skipped"; count: number }
  | { kind: "changed"; before?: DiffLine; after?: DiffLine };

function changedRow(before?: string, after?: string): DiffRow {
  const line = (text?: string): DiffLine | undefined => (text === undefined ? undefined : { text, spans: [] });
  const row = { kind: "changed", before: line(before), after: line(after) } as const;
  if (!before || !after) return row;
  const position = { before: 0, after: 0 };
  const words = diffWordsWithSpace(before, after, { maxEditLength: WORDS_MAX_EDITS }) ?? [];
  for (const { value, added, removed } of words) {
    const side = added ? "after" : "before";
    if (added || removed) row[side]?.spans.push({ start: position[side], end: position[side] + value.length });
    if (!added) position.before += value.length;
    if (!removed) position.after += value.length;
  }
  return row;
}

function changedRows(removed: string[], added: string[]): DiffRow[] {
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, at) => changedRow(removed[at], added[at]));
}

/** Unchanged lines show only where they border on a change. */
function sameRows(lines: string[], isFirst: boolean, isLast: boolean): DiffRow[] {
  const rows = lines.map((text): DiffRow => ({ kind: "same", text }));
  const head = isFirst ? 0 : CONTEXT_LINES;
  const count = lines.length - head - (isLast ? 0 : CONTEXT_LINES);
  if (count > 1) rows.splice(head, count, { kind: "skipped", count });
  return rows;
}

/** Pairs the lines of two texts. Equal texts give no rows. */
export function diffRows(before: string, after: string): DiffRow[] {
  if (before === after) return [];
  const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, fresh, { timeout: LINES_TIMEOUT_MS });
  if (!parts) return changedRows(old, fresh);
  return parts.flatMap(({ value, added, removed }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return changedRows(value, next?.added ? next.value : []);
    if (added) return previous?.removed ? [] : changedRows([], value);
    return sameRows(value, !previous, !next);
  });
}
