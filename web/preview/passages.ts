import { SECTION_SEPARATOR } from "../../shared/facts.ts";
import type { Piece } from "../../shared/plan.ts";

/** The text that one item, or one of Pi's sections, put in one place. */
export interface Passage {
  itemId?: string;
  section?: string;
  pieces: Piece[];
}

/** Groups pieces by what made them. The usual blank line between two passages is left for the layout to show. */
export function passagesOf(pieces: Piece[]): Passage[] {
  const passages: Passage[] = [];
  let open: Passage | undefined;
  for (const piece of pieces) {
    const { itemId, section, text } = piece;
    if (!text && !piece.rules?.length) continue;
    if (!itemId && !section && text === SECTION_SEPARATOR) {
      open = undefined;
      continue;
    }
    if (!open || open.itemId !== itemId || open.section !== section)
      passages.push((open = { itemId, section, pieces: [] }));
    open.pieces.push(piece);
  }
  return passages;
}
