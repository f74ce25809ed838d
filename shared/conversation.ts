/** A message's parts, as far as a stack can depend on them. Image data and thinking never leave Pi. */
export type Part =
  /** A system message's section is empty where the message removes it. */
  | { type: "text"; chars: number; text?: string; section?: string }
  | { type: "thinking"; chars: number }
  | { type: "image" }
  | { type: "toolCall"; id: string; name: string; chars: number }
  /** A tool that a system message declares or withdraws. */
  | { type: "tool"; name: string };

export type TextPart = Extract<Part, { type: "text" }>;

export interface HistoryMessage {
  /** The same for as long as the message stands unchanged. */
  key: number;
  role: string;
  parts: Part[];
  timestamp?: number;
  /** The call that a tool result answers. */
  toolCallId?: string;
  /** The words that Pi puts around the text parts, and those for a shell run that printed nothing. */
  wrapping?: string;
  silentWrapping?: string;
}

/** Where a turn stands in a conversation, as indexes. A message that is not there has -1. */
export interface TurnPlace {
  /** The message that started the turn: the user's, or an extension's. */
  opening: number;
  /** The newest message that the user really sent. */
  lastUser: number;
  /** The turn's replies and tool results start here. */
  end: number;
  /** The files that the last reply's calls read or changed, relative to the project. */
  files?: string[];
  /** The turn asks again for a reply. */
  isSwipe?: boolean;
}

export const MESSAGE_ROLES = [
  "user",
  "assistant",
  "toolResult",
  "custom",
  "bashExecution",
  "branchSummary",
  "compactionSummary",
];

export function isSummary({ role }: { role: string }): boolean {
  return role === "branchSummary" || role === "compactionSummary";
}

/** Something that the user or the model said, as opposed to tool traffic. */
export function isDialogue({ role, parts }: HistoryMessage): boolean {
  return role === "user" || (role === "assistant" && parts.some((part) => part.type === "text" && part.chars > 0));
}

export function textMessage(key: number, role: string, text: string): HistoryMessage {
  return { key, role, parts: [{ type: "text", chars: text.length, text }] };
}

/** A turn that the user starts at the end of these messages. */
export function placeOfNewTurn(messages: HistoryMessage[]): TurnPlace {
  const lastUser = messages.findLastIndex(({ role }) => role === "user");
  return { opening: lastUser, lastUser, end: messages.length };
}

/** False if some of the text stayed in Pi, because the stack does not read it. */
export function isReadable(parts: readonly (Part | null)[]): boolean {
  return parts.every((part) => part?.type !== "text" || "text" in part);
}

export function readText({ text }: { text?: string }): string {
  if (text === undefined) throw new Error("The stack reads a message whose text Pi was not asked to send.");
  return text;
}

export function textOf(parts: readonly (Part | null)[]): string {
  return parts.flatMap((part) => (part?.type === "text" ? [readText(part)] : [])).join("\n");
}

/** Stands for a part in a wrapping. It is a noncharacter, so Pi's own words never hold it. */
export function holeFor(index: number): string {
  return `\uFDD2${index}\uFDD2`;
}

/** A message's text as the provider gets it. */
export function wrappedText(message: HistoryMessage, parts: readonly (Part | null)[]): string {
  const wrapping = (message.silentWrapping && !sizeOf(parts.slice(-1)) && message.silentWrapping) || message.wrapping;
  return (
    wrapping?.replace(/\uFDD2(\d+)\uFDD2/g, (_hole, index) => textOf([parts[Number(index)] ?? null])) ?? textOf(parts)
  );
}

function partSize(part: Part): number {
  switch (part.type) {
    case "text":
      return part.chars;
    case "thinking":
      return part.chars + "<thinking>\n\n</thinking>".length;
    case "image":
      return "[image]".length;
    case "toolCall":
      return `[toolCall: ${part.name}]`.length + part.chars;
    case "tool":
      return 0;
  }
}

/** The length of a message's parts, joined by newlines: what `maxChars` counts. */
export function sizeOf(parts: readonly (Part | null)[]): number {
  let size = -1;
  for (const part of parts) if (part) size += partSize(part) + 1;
  return Math.max(size, 0);
}
