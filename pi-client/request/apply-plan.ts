import type { SystemMessage } from "@earendil-works/pi-ai";
import type { SentMessage, SentPart, SentPatch, SentPlan, TryRequest } from "../../shared/pi-protocol.ts";
import { forEachInRange } from "../../shared/plan.ts";
import type { Message } from "../host.ts";
import { blocksOf, textBlock, textIn } from "./outline.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

type Author = TryRequest["stack"];

/** The request that a plan makes of Pi's messages. */
export function applyPlan({ entries }: SentPlan, messages: Message[], stack: Author): Message[] {
  const result: Message[] = [];
  for (const entry of entries) {
    if (entry.kind === "message") result.push(authored(entry, messages[entry.imagesFrom ?? -1], stack));
    else forEachInRange(entry, messages, (message, patch) => result.push(patch ? patched(message, patch) : message));
  }
  return result;
}

function authored(entry: SentMessage, imageSource: Message | undefined, stack: Author): Message {
  const { role } = entry;
  const text = { type: "text", text: entry.text } as const;
  const images = imageSource ? blocksOf(imageSource).filter((block) => block.type === "image") : [];
  const common = { content: [text, ...images], timestamp: 0 };
  if (role === "user") return { role, ...common };
  if (role === "custom") {
    return {
      role,
      ...common,
      customType: "pi-forge",
      display: stack.showsCustomMessages,
      details: { stackId: stack.id },
    };
  }
  const usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };
  const origin = { api: "pi-forge", provider: "pi-forge", model: stack.id };
  return { role, ...common, ...origin, content: [text], usage, stopReason: "stop" };
}

export function textOr(original: string, part: SentPart | undefined): string {
  if (!Array.isArray(part)) return typeof part === "string" ? part : original;
  const [head, middle, tail] = part;
  // Unlike +, this copies at once, which may be while the user types.
  return [original.slice(0, head), middle, original.slice(original.length - tail)].join("");
}

/** A copy of the message with the patch's text, and without the parts that the patch removes. */
export function patched<Kind extends Message>(message: Kind, { parts, lead, withoutIds }: SentPatch): Kind {
  if (message.role === "system") return { ...message, ...patchedSystem(message, parts) };
  if (message.role === "bashExecution") {
    return { ...message, command: textOr(message.command, parts[0]), output: textOr(message.output, parts[1]) };
  }
  if ("summary" in message) return { ...message, summary: textOr(message.summary, parts[0]) };
  // The Responses API's id of a call follows a bar.
  const callId = (id: string): string => (withoutIds ? id.replace(/\|.*/, "") : id);
  const blocks = blocksOf(message).flatMap((block, index) => {
    if (parts[index] === null) return [];
    if (block.type !== "text") return block.type === "toolCall" ? { ...block, id: callId(block.id) } : block;
    const text = textOr(block.text, parts[index]);
    return withoutIds ? textBlock(text) : { ...block, text };
  });
  const content = lead ? [textBlock(lead), ...blocks] : blocks;
  return message.role === "toolResult"
    ? { ...message, content, toolCallId: callId(message.toolCallId) }
    : { ...message, content };
}

function patchedSystem(message: SystemMessage, parts: SentPatch["parts"]): Partial<SystemMessage> {
  const { sections = {}, toolsAdded = [], toolsRemoved = [] } = message;
  let index = 0;
  const stays = (): boolean => parts[++index] !== null;
  return {
    content: parts[0] === null ? "" : textOr(textIn(message), parts[0]),
    sections: Object.fromEntries(Object.entries(sections).filter(stays)),
    toolsAdded: toolsAdded.filter(stays),
    toolsRemoved: toolsRemoved.filter(stays),
  };
}
