import { isRecord } from "../../shared/json.ts";
import type { SentPlan } from "../../shared/pi-protocol.ts";
import type { Host, Message, PiLibrary } from "../host.ts";
import type { Output } from "../output.ts";
import type { ModelInUse } from "../state/model.ts";
import { blocksOf } from "./outline.ts";
import { setSampling } from "./sampling.ts";

type Node = Record<string, unknown>;

const MOST_MARKS = 4;

/** What a plan wants of the provider's payload, which exists only after Pi has converted the plan's messages. */
export interface Settings extends Pick<SentPlan, "cacheMarks" | "sampling"> {
  messages: Message[];
  /** Where the request does not go to Pi's present model. */
  inUse?: ModelInUse;
}

/** Edits the payload in place. Its shape tells its API, since a virtual model's route is known only here. */
export function applySettings(
  payload: unknown,
  settings: Settings,
  { host, output }: { host: Host; output: Pick<Output, "warnOnce"> },
): void {
  if (!isRecord(payload)) return;
  if (settings.cacheMarks.length) markForCache(payload, settings, host.lib);
  const warning = settings.sampling && setSampling(payload, settings.sampling, host, settings.inUse);
  if (warning) output.warnOnce(`sampling: ${warning}`);
}

function nodesIn(list: unknown): Node[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

function textIn({ text, content }: Node): unknown {
  const texts = nodesIn(content).flatMap(({ text }) => (typeof text === "string" ? text : []));
  return text ?? (Array.isArray(content) ? texts.join("\n") : content);
}

/** The texts that become a block each. */
function textsOf(messages: Message[], lib: PiLibrary): string[] {
  return lib.agent.convertToLlm(messages).flatMap((message) => {
    const texts = blocksOf(message).flatMap((block) => (block.type === "text" ? block.text.toWellFormed() : []));
    return message.role === "system" ? [] : message.role === "toolResult" ? texts.join("\n") : texts;
  });
}

/** Pi's adapters join, split and drop messages, so a block is found by its text, and by how often that comes later. */
function findBlock(conversation: Node[], text: string | undefined, repeats: number): Node | undefined {
  for (const message of conversation.toReversed()) {
    const blocks =
      typeof message.content === "string" ? [{ type: "text", text: message.content }] : nodesIn(message.content);
    const block = blocks.findLast((candidate) => textIn(candidate) === text && repeats-- === 0);
    if (!block) continue;
    if (typeof message.content === "string") message.content = blocks;
    return block;
  }
  return undefined;
}

function markForCache(payload: Node, { cacheMarks, messages }: Settings, lib: PiLibrary): void {
  const sent = nodesIn(payload.messages);
  const all = [
    ...nodesIn(payload.tools),
    ...nodesIn(payload.system),
    ...sent.flatMap(({ content }) => nodesIn(content)),
  ];
  const marked = all.filter((node) => node.cache_control);
  // Without a mark of Pi's, the API takes none, or the user has switched caching off.
  const control = marked[0]?.cache_control;
  if (!control) return;
  const conversation = sent.filter(({ role }) => role !== "system" && role !== "developer");
  for (const position of cacheMarks) {
    const text = textsOf(messages.slice(position, position + 1), lib).at(-1);
    const repeats = textsOf(messages.slice(position + 1), lib).filter((later) => later === text).length;
    const block = findBlock(conversation, text, repeats);
    if (!block || block.cache_control) continue;
    block.cache_control = control;
    // The earliest mark is the one to spare, since the system prompt's covers it.
    if (marked.push(block) > MOST_MARKS) delete marked.shift()?.cache_control;
  }
}
