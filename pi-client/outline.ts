import type { HistoryMessage, Part } from "../shared/conversation.ts";
import type { Patch } from "../shared/plan.ts";
import type { Message } from "./host.ts";

type Block = Exclude<Extract<Message, { role: "user" | "assistant" }>["content"], string>[number];

/** Whether Pi sends this message as part of the conversation. */
export function isSpoken(message: Message): boolean {
  if (message.role === "assistant") return message.stopReason !== "error" && message.stopReason !== "aborted";
  return message.role === "bashExecution" ? !message.excludeFromContext : message.role !== "system";
}

export function blocksOf(message: Message): Block[] {
  const asBlocks = (...texts: string[]): Block[] => texts.map((text) => ({ type: "text", text }));
  if (message.role === "bashExecution") return asBlocks(message.command, message.output);
  if ("summary" in message) return asBlocks(message.summary);
  return typeof message.content === "string" ? asBlocks(message.content) : (message.content ?? []);
}

function partOf(block: Block): Part {
  switch (block.type) {
    case "text":
      return { type: "text", chars: block.text.length, text: block.text };
    case "thinking":
      return { type: "thinking", chars: block.thinking.length };
    case "toolCall":
      return { type: "toolCall", id: block.id, name: block.name, chars: JSON.stringify(block.arguments ?? {}).length };
    default:
      return { type: "image" };
  }
}

export function outline(message: Message, key = 0): HistoryMessage {
  const toolCallId = message.role === "toolResult" ? message.toolCallId : undefined;
  return { key, role: message.role, parts: blocksOf(message).map(partOf), toolCallId };
}

/** A copy of the message with the patch's text, and without the parts that the patch removes. */
export function patched<Kind extends Message>(message: Kind, { parts }: Patch): Kind {
  const textAt = (index: number, original: string): string => {
    const part = parts[index];
    return (part?.type === "text" ? part.text : undefined) ?? original;
  };
  if (message.role === "bashExecution") {
    return { ...message, command: textAt(0, message.command), output: textAt(1, message.output) };
  }
  if ("summary" in message) return { ...message, summary: textAt(0, message.summary) };
  const content = blocksOf(message)
    .map((block, index) => (block.type === "text" ? { ...block, text: textAt(index, block.text) } : block))
    .filter((_block, index) => parts[index] !== null);
  return { ...message, content };
}
