import type { HistoryMessage, Part } from "../../shared/conversation.ts";
import { forEachInRange, type MessageEntry, type Plan } from "../../shared/plan.ts";
import { NO_RULES } from "./history.ts";

export interface SentHistory {
  kind: "history";
  message: HistoryMessage;
  parts: readonly (Part | null)[];
  rules: string[];
  itemId?: string;
}

/** The messages that a plan sends, one by one. */
export function sentMessages(plan: Plan, conversation: HistoryMessage[]): (MessageEntry | SentHistory)[] {
  const sent: (MessageEntry | SentHistory)[] = [];
  for (const entry of plan.entries) {
    if (entry.kind === "message") sent.push(entry);
    else
      forEachInRange(entry, conversation, (message, patch) => {
        const { parts } = patch ?? message;
        sent.push({ kind: "history", message, parts, rules: patch?.rules ?? NO_RULES, itemId: entry.itemId });
      });
  }
  return sent;
}
