import { createHash } from "node:crypto";
import { blocksOf } from "./apis/api.ts";

const CHARS_PER_TOKEN = 4;
const LOOK_BACK_BLOCKS = 20;
const MOST_MARKS = 4;

export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
}

/** In plain input tokens. */
export function priceOf({ input, cacheRead, cacheWrite }: Usage): number {
  return input + 0.1 * cacheRead + 1.25 * cacheWrite;
}

/** Bills requests by Anthropic's documented caching rule. Nothing expires, and no prefix is too short. */
class AnthropicCache {
  private readonly written = new Set<string>();

  bill({ model, tools = [], system = [], messages, thinking }: any): Usage {
    const blocks = [
      ...tools,
      ...system,
      ...messages.flatMap(({ role, content }: any) => blocksOf(content).map((block) => ({ ...block, role, thinking }))),
    ];
    const hash = createHash("sha1").update(model);
    let tokens = 0;
    const prefixes = blocks.map(({ cache_control, ...block }) => {
      const text = JSON.stringify(block);
      tokens += Math.ceil(
        (block.text ?? (typeof block.content === "string" ? block.content : text)).length / CHARS_PER_TOKEN,
      );
      return { key: hash.update(text).copy().digest("hex"), tokens, isMarked: Boolean(cache_control) };
    });
    const marks = [...prefixes.keys()].filter((index) => prefixes[index].isMarked);
    if (marks.length > MOST_MARKS) throw new Error(`A request has ${marks.length} cache marks.`);

    const inReach = marks.flatMap((mark) => prefixes.slice(Math.max(mark + 1 - LOOK_BACK_BLOCKS, 0), mark + 1));
    const cacheRead = Math.max(0, ...inReach.filter(({ key }) => this.written.has(key)).map((prefix) => prefix.tokens));
    for (const mark of marks) this.written.add(prefixes[mark].key);
    const cached = prefixes[marks.at(-1) ?? -1]?.tokens ?? 0;
    return { input: tokens - cached, cacheRead, cacheWrite: cached - cacheRead };
  }
}

/** The usage of each of a conversation's requests. */
export function billOf(requests: { body: any }[]): Usage[] {
  const cache = new AnthropicCache();
  return requests.map(({ body }) => cache.bill(body));
}
