import type { HistoryMessage, Part } from "../../shared/conversation.ts";
import type { MessageEntry, Plan } from "../../shared/plan.ts";

export interface SentHistory {
  kind: "history";
  message: HistoryMessage;
  parts: readonly (Part | null)[];
  rules: string[];
  itemId?: string;
}

const NO_RULES: string[] = [];

/** The messages that a plan sends, one by one. */
export function sentMessages(plan: Plan, conversation: HistoryMessage[]): (MessageEntry | SentHistory)[] {
  return plan.entries.flatMap((entry): (MessageEntry | SentHistory)[] => {
    if (entry.kind === "message") return [entry];
    const patches = new Map(entry.patches.map((patch) => [patch.index, patch]));
    return conversation.slice(entry.from, entry.to).map((message, offset) => {
      const { parts, rules } = patches.get(entry.from + offset) ?? { parts: message.parts, rules: NO_RULES };
      return { kind: "history", message, parts, rules, itemId: entry.itemId };
    });
  });
}
