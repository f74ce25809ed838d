import type { Piece } from "../../shared/plan.ts";

export function isBlank(pieces: Piece[]): boolean {
  return pieces.every((piece) => !piece.text.trim());
}

export function trimPieces(pieces: Piece[]): Piece[] {
  const hasText = (piece: Piece): boolean => piece.text.trim() !== "";
  const kept = pieces.slice(pieces.findIndex(hasText), pieces.findLastIndex(hasText) + 1);
  return kept.map((piece, index) => {
    const text = index === 0 ? piece.text.trimStart() : piece.text;
    return { ...piece, text: index === kept.length - 1 ? text.trimEnd() : text };
  });
}

export function separate(groups: Piece[][], separator: string): Piece[] {
  return groups
    .filter((group) => group.length)
    .flatMap((group, index) => (index ? [{ text: separator }, ...group] : group));
}
