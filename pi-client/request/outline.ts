import { isDeepStrictEqual } from "node:util";
import type { SystemMessage } from "@earendil-works/pi-ai";
import { type HistoryMessage, holeFor, type Part } from "../../shared/conversation.ts";
import type { Message, PiLibrary } from "../host.ts";

type Block = Exclude<Extract<Message, { role: "user" | "assistant" }>["content"], string>[number];

/** Whether Pi sends this message at all. */
export function isSent(message: Message): boolean {
  if (message.role === "assistant") return message.stopReason !== "error" && message.stopReason !== "aborted";
  return !(message.role === "bashExecution" && message.excludeFromContext);
}

export function textBlock(text: string): Block {
  return { type: "text", text };
}

export function blocksOf(message: Message): Block[] {
  if (message.role === "bashExecution") return [textBlock(message.command), textBlock(message.output)];
  if ("summary" in message) return [textBlock(message.summary)];
  return typeof message.content === "string" ? [textBlock(message.content)] : (message.content ?? []);
}

export function textIn(message: Message): string {
  return blocksOf(message)
    .flatMap((block) => (block.type === "text" ? block.text : []))
    .join("\n");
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

/** A system message's parts are its own text, its sections, the tools that it adds, and those that it removes. */
function partsOf(message: Message): Part[] {
  if (message.role !== "system") return blocksOf(message).map(partOf);
  const { sections = {}, toolsAdded = [], toolsRemoved = [] } = message;
  return [
    partOf(textBlock(textIn(message))),
    ...Object.entries(sections).map(([section, text]) => ({ ...partOf(textBlock(text ?? "")), section })),
    ...[...toolsAdded, ...toolsRemoved].map(({ name }): Part => ({ type: "tool", name })),
  ];
}

export function outline(message: Message, key = 0): HistoryMessage {
  const toolCallId = message.role === "toolResult" ? message.toolCallId : undefined;
  return { key, role: message.role, parts: partsOf(message), timestamp: message.timestamp, toolCallId };
}

/** Has Pi convert the message with a hole for each text, which leaves just the words that Pi adds. */
export function wrappingOf(message: Message, lib: PiLibrary): Pick<HistoryMessage, "wrapping" | "silentWrapping"> {
  const converted = (holed: Message): string => lib.agent.convertToLlm([holed]).map(textIn).join("");
  if (message.role === "system") return { wrapping: lib.renderSystemMessageUpdate(withHoles(message)) };
  if ("summary" in message) return { wrapping: converted({ ...message, summary: holeFor(0) }) };
  if (message.role !== "bashExecution") return {};
  const run = { ...message, command: holeFor(0) };
  return { wrapping: converted({ ...run, output: holeFor(1) }), silentWrapping: converted({ ...run, output: "" }) };
}

function withHoles(message: SystemMessage): SystemMessage {
  const sections = Object.entries(message.sections ?? {}).map(
    ([name, text], index) => [name, text && holeFor(index + 1)] as const,
  );
  return { ...message, content: textIn(message) && holeFor(0), sections: Object.fromEntries(sections) };
}

function isBlock(block: Block, part: Part | undefined): boolean {
  if (block.type === "text") return part?.type === "text" && part.text === block.text;
  const own = partOf(block);
  if (own.type === "toolCall") return part?.type === "toolCall" && own.id === part.id && own.chars === part.chars;
  return own.type === "thinking" ? part?.type === "thinking" && own.chars === part.chars : own.type === part?.type;
}

/** Pi copies its messages for each request, so only their content can tell. */
export function hasOutline(message: Message, known: HistoryMessage | undefined): boolean {
  if (message.role !== known?.role) return false;
  if (message.role === "system") return isDeepStrictEqual(partsOf(message), known.parts);
  if (message.role === "toolResult" && message.toolCallId !== known.toolCallId) return false;
  const blocks = blocksOf(message);
  return blocks.length === known.parts.length && blocks.every((block, index) => isBlock(block, known.parts[index]));
}
