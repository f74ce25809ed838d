import type { HistoryMessage, Part } from "../shared/conversation.ts";
import type { SentPatch } from "../shared/pi-protocol.ts";
import type { Message } from "./host.ts";

type Block = Exclude<Extract<Message, { role: "user" | "assistant" }>["content"], string>[number];

/** Whether Pi sends this message as part of the conversation. */
export function isSpoken(message: Message): boolean {
  if (message.role === "assistant") return message.stopReason !== "error" && message.stopReason !== "aborted";
  return message.role === "bashExecution" ? !message.excludeFromContext : message.role !== "system";
}

function textBlock(text: string): Block {
  return { type: "text", text };
}

export function blocksOf(message: Message): Block[] {
  if (message.role === "bashExecution") return [textBlock(message.command), textBlock(message.output)];
  if ("summary" in message) return [textBlock(message.summary)];
  return typeof message.content === "string" ? [textBlock(message.content)] : (message.content ?? []);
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

function isPart(block: Block, part: Part | undefined): boolean {
  if (block.type === "text") return part?.type === "text" && part.text === block.text;
  const own = partOf(block);
  if (own.type === "toolCall") return part?.type === "toolCall" && own.id === part.id && own.chars === part.chars;
  return own.type === "thinking" ? part?.type === "thinking" && own.chars === part.chars : own.type === part?.type;
}

/** Pi copies its messages for each request, so only their content can tell. */
export function hasOutline(message: Message, known: HistoryMessage | undefined): boolean {
  if (message.role !== known?.role) return false;
  if (message.role === "toolResult" && message.toolCallId !== known.toolCallId) return false;
  const blocks = blocksOf(message);
  return blocks.length === known.parts.length && blocks.every((block, index) => isPart(block, known.parts[index]));
}

function textOr(original: string, part: Part | null | undefined): string {
  return (part?.type === "text" ? part.text : undefined) ?? original;
}

/** A copy of the message with the patch's text, and without the parts that the patch removes. */
export function patched<Kind extends Message>(message: Kind, { parts }: SentPatch): Kind {
  if (message.role === "bashExecution") {
    return { ...message, command: textOr(message.command, parts[0]), output: textOr(message.output, parts[1]) };
  }
  if ("summary" in message) return { ...message, summary: textOr(message.summary, parts[0]) };
  const blocks = blocksOf(message).map((block, index) =>
    block.type === "text" ? { ...block, text: textOr(block.text, parts[index]) } : block,
  );
  return { ...message, content: parts.includes(null) ? blocks.filter((_block, index) => parts[index]) : blocks };
}
