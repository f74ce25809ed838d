import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 64;
const MOST_CANDIDATES = 2000;

/** The known name that `name` is most likely a slip for. */
function nearest(name: string, known: Iterable<string>): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  const typed = name.toLowerCase();
  const letters = (word: string): string => [...word].sort().join("");
  let best: string | undefined;
  let bestDistance = typed.length > 5 ? 3 : 2;
  let tried = 0;
  for (const candidate of known) {
    if (++tried > MOST_CANDIDATES) break;
    const word = candidate.toLowerCase();
    const edits = distance(typed, word);
    // Two swapped letters are one slip of the fingers.
    const slips = edits === 2 && letters(typed) === letters(word) ? 1 : edits;
    if (slips < bestDistance) [best, bestDistance] = [candidate, slips];
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const match = nearest(name, known);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
