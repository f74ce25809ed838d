import { type HistoryMessage, type Part, textMessage } from "../../shared/conversation.ts";

export const IMAGE: Part = { type: "image" };
export const THINKING: Part = { type: "thinking", chars: 10 };

export function call(id: string, chars = 2): Part {
  return { type: "toolCall", id, name: id, chars };
}

export function message(role: string, ...parts: (string | Part)[]): HistoryMessage {
  return {
    key: 0,
    role,
    parts: parts.flatMap((part) => (typeof part === "string" ? textMessage(0, role, part).parts : part)),
  };
}

export const user = message.bind(null, "user");
export const assistant = message.bind(null, "assistant");

export function result(toolCallId: string, text = "done"): HistoryMessage {
  return { ...message("toolResult", text), toolCallId };
}
