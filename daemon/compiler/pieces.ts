import type { Piece } from "../../shared/plan.ts";

export function isBlank(pieces: Piece[]): boolean {
  return !pieces.some(hasText);
}

function hasText(piece: Piece): boolean {
  return piece.text.trim() !== "";
}

export function trimEnd(pieces: Piece[]): Piece[] {
  const kept = pieces.slice(0, pieces.findLastIndex(hasText) + 1);
  return kept.map((piece) => (piece === kept.at(-1) ? { ...piece, text: piece.text.trimEnd() } : piece));
}

export function trimPieces(pieces: Piece[]): Piece[] {
  const [first, ...rest] = trimEnd(pieces.slice(pieces.findIndex(hasText)));
  return first ? [{ ...first, text: first.text.trimStart() }, ...rest] : [];
}

export function separate(groups: Piece[][], separator: string): Piece[] {
  return groups
    .filter((group) => group.length)
    .flatMap((group, index) => (index ? [{ text: separator }, ...group] : group));
}
