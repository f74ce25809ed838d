import { crc32 } from "node:zlib";
import { sizeOf } from "../../shared/conversation.ts";
import { LOOK_BACK_BLOCKS } from "../compiler/cache-marks.ts";
import type { Unit } from "../compiler/describe.ts";

/** The units before the first message: the tools and the system prompt. */
const HEAD = 2;
const REMEMBERED_PER_UNIT = 4;

export interface CacheScope {
  model: string;
  /** Empty if the thinking level does not matter to the cache. */
  thinkingLevel: string;
  cachesAtMarks: boolean;
}

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x01000193) ^ (hash >>> 15);
}

/** A number for each prefix of a request. A history message goes by its key, so no long text is read. */
function prefixesOf(units: Unit[], { model, thinkingLevel }: CacheScope): number[] {
  let hash = crc32(model);
  return units.map(({ pieces, history }, index) => {
    if (index === HEAD) hash = mix(hash, crc32(thinkingLevel));
    const own = pieces.reduce((sum, { text }) => crc32(text, sum), 0);
    return (hash = [own, history?.message.key ?? 0, sizeOf(history?.parts ?? [])].reduce(mix, hash));
  });
}

function blocksIn({ role, history, images }: Unit): number {
  return history && role !== "toolResult" ? history.parts.filter(Boolean).length : 1 + images;
}

/** What a provider's cache holds of one conversation, going by the provider's rule. It knows nothing of expiry. */
export class PromptCache {
  private written = new Set<number>();

  /** The tokens that a request reads from the cache, and those that it writes at a higher price. */
  send(units: Unit[], scope: CacheScope): { read: number; written: number } {
    const prefixes = prefixesOf(units, scope);
    const isCached = (index: number): boolean => this.written.has(prefixes[index] ?? NaN);
    const isMarked = ({ isMarked, role }: Unit, index: number): boolean =>
      index < HEAD || isMarked === true || (index === units.length - 1 && role !== "assistant");
    const ends = [...units.keys()].filter((index) => !scope.cachesAtMarks || isMarked(units[index] as Unit, index));
    const hitFrom = (mark: number): number => {
      for (
        let index = mark, blocks = 0;
        index >= 0 && blocks < LOOK_BACK_BLOCKS;
        blocks += blocksIn(units[index--] as Unit)
      ) {
        if (isCached(index)) return index;
      }
      return -1;
    };
    const hit = scope.cachesAtMarks ? Math.max(...ends.map(hitFrom)) : (ends.findLast(isCached) ?? -1);
    const tokensUpTo = (index: number): number =>
      units.slice(0, index + 1).reduce((sum, { tokens }) => sum + tokens, 0);

    if (this.written.size > REMEMBERED_PER_UNIT * units.length)
      this.written = new Set([...this.written].slice(-2 * units.length));
    for (const index of ends) this.written.add(prefixes[index] ?? NaN);
    const read = tokensUpTo(hit);
    return { read, written: scope.cachesAtMarks ? tokensUpTo(ends.at(-1) ?? -1) - read : 0 };
  }
}
