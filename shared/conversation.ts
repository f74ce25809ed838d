/** A message's parts, as far as a stack can depend on them. Image data and thinking never leave Pi. */
export type Part =
  | { type: "text"; chars: number; text?: string }
  | { type: "thinking"; chars: number }
  | { type: "image" }
  | { type: "toolCall"; id: string; name: string; chars: number };

export interface HistoryMessage {
  /** The same for as long as the message stands unchanged. */
  key: number;
  role: string;
  parts: Part[];
  /** The call that a tool result answers. */
  toolCallId?: string;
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
export function isSpoken({ role, parts }: HistoryMessage): boolean {
  return role === "user" || (role === "assistant" && parts.some((part) => part.type === "text" && part.chars > 0));
}

export function textMessage(key: number, role: string, text: string): HistoryMessage {
  return { key, role, parts: [{ type: "text", chars: text.length, text }] };
}

export function textOf(parts: readonly (Part | null)[]): string {
  return parts.flatMap((part) => (part?.type === "text" ? [part.text ?? ""] : [])).join("\n");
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
  }
}

/** The length of a message's parts, joined by newlines: what `maxChars` counts. */
export function sizeOf(parts: readonly (Part | null)[]): number {
  let size = -1;
  for (const part of parts) if (part) size += partSize(part) + 1;
  return Math.max(size, 0);
}
