import type { Part } from "../../shared/conversation.ts";
import type { MessageEntry } from "../../shared/plan.ts";
import type { Item } from "../../shared/stack-schema.ts";
import type { HistoryView } from "./history.ts";
import { isBlank } from "./pieces.ts";

export interface AuthoredMessage extends Omit<MessageEntry, "kind"> {
  item: Item;
  quotesUser: boolean;
  /** Grows at each edge of a history. Messages of different stretches never merge, even around an empty history. */
  stretch: number | string;
  /** This turn's output of a `keep` item. */
  toKeep?: boolean;
  /** The next turn will not have it in this place. */
  moves?: boolean;
}

export type PlacedMessage = AuthoredMessage | HistoryView;

export function mergeNeighbours(
  messages: PlacedMessage[],
  separator: string,
  continues: (last: AuthoredMessage, next: AuthoredMessage) => boolean,
): PlacedMessage[] {
  const merged: PlacedMessage[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last && "pieces" in last && "pieces" in message && continues(last, message)) {
      for (const piece of [{ text: separator }, ...message.pieces]) last.pieces.push(piece);
      last.imagesFrom ??= message.imagesFrom;
      last.moves ||= message.moves;
    } else {
      merged.push("pieces" in message ? { ...message, pieces: [...message.pieces] } : message);
    }
  }
  return merged;
}

/** Where the assistant items that close a layout begin. The model continues from them. */
export function prefillStart(messages: PlacedMessage[]): number {
  return messages.findLastIndex((message) => !("pieces" in message && message.role === "assistant")) + 1;
}

/** Leaves out the messages that rules have left with nothing to say. A tool result stays, for its call's sake. */
export function withoutEmptied(messages: PlacedMessage[], { sparesUser = false } = {}): PlacedMessage[] {
  const saysNothing = (part: Part | null): boolean =>
    !part || part.type === "thinking" || (part.type === "text" && part.chars === 0);
  return messages.filter((message) => {
    if (message.role === "toolResult" || (sparesUser && message.role !== "assistant")) return true;
    return "pieces" in message
      ? !isBlank(message.pieces) || message.imagesFrom !== undefined
      : !(message.rules.length && message.parts.every(saysNothing));
  });
}
