import type { Piece } from "../../../../shared/plan.ts";

/**
 * What `{{trim}}` prints. It takes effect last, even after a stay in a variable. It is a noncharacter, so that a
 * user's message that spells out the macro stays as it is.
 */
export const TRIM_MARK = "\uFDD0";

function dropTrailingNewlines(pieces: Piece[]): void {
  for (let last = pieces.pop(); last; last = pieces.pop()) {
    const { text } = last;
    let end = text.length;
    while (text[end - 1] === "\n") end -= text[end - 2] === "\r" ? 2 : 1;
    if (end) return void pieces.push({ ...last, text: text.slice(0, end) });
  }
}

/** Removes each trim mark, with the newlines on both sides of it. */
export function applyTrims(pieces: Piece[]): Piece[] {
  const kept: Piece[] = [];
  let trimming = false;
  for (const piece of pieces) {
    for (const [index, part] of piece.text.split(TRIM_MARK).entries()) {
      if (index && !trimming) dropTrailingNewlines(kept);
      trimming ||= index > 0;
      const text: string = trimming ? part.replace(/^(?:\r?\n)+/, "") : part;
      if (text) kept.push({ ...piece, text });
      trimming &&= !text;
    }
  }
  return kept;
}

/** Takes the first line's indentation off every line, and trims the whole. */
export function dedent(text: string): string {
  const indentOf = (line: string): number => line.search(/[^ \t]|$/);
  const lines = text.split("\n");
  const base = indentOf(lines.find((line) => line.trim()) ?? "");
  if (!base) return text.trim();
  return lines
    .map((line) => (indentOf(line) >= base ? line.slice(base) : line.trimStart()))
    .join("\n")
    .trim();
}
