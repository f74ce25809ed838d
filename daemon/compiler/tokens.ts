import { LRUCache } from "lru-cache";
import { estimateTokenCount } from "tokenx";
import { type HistoryMessage, isReadable, type Part, sizeOf, textOf } from "../../shared/conversation.ts";

const CHARS_PER_TOKEN = 4;
const SAMPLE_CHARS = 120;

// One request repeats nearly all of the one before it.
const counts = new LRUCache<string, number>({
  maxSize: 4_000_000,
  sizeCalculation: (_tokens, text) => text.length + 64,
});
const rates = new WeakMap<HistoryMessage, number>();

export function countTokens(text: string): number {
  const tokens = counts.get(text) ?? estimateTokenCount(text);
  counts.set(text, tokens);
  return tokens;
}

/** Histories are long, so the start of a message's text stands for the rest. Text that stayed in Pi counts by length. */
export function messageTokens(message: HistoryMessage, sentParts: readonly (Part | null)[]): number {
  let rate = rates.get(message);
  if (rate === undefined) {
    const sample = isReadable(message.parts) ? textOf(message.parts).slice(0, SAMPLE_CHARS) : "";
    rates.set(message, (rate = sample.trim() ? estimateTokenCount(sample) / sample.length : 1 / CHARS_PER_TOKEN));
  }
  return Math.ceil((sizeOf(sentParts) + (message.wrapping?.length ?? 0)) * rate);
}
