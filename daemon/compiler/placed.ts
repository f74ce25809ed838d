import type { MessageEntry } from "../../shared/plan.ts";
import type { Item } from "../../shared/stack-schema.ts";
import type { HistoryView } from "./history.ts";

export interface AuthoredMessage extends Omit<MessageEntry, "kind"> {
  item: Item;
  quotesUser: boolean;
  /** Grows at each edge of a history. Messages of different stretches never merge, even around an empty history. */
  stretch: number;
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
