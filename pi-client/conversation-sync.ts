import type { HistoryMessage } from "../shared/conversation.ts";
import type { Facts } from "../shared/facts.ts";
import type { Sync } from "../shared/pi-protocol.ts";
import type { Message } from "./host.ts";
import { hasOutline, outline } from "./outline.ts";

/** Any stack may print the user's words. Other text stays in Pi unless the stack reads it. */
function withoutText(message: HistoryMessage): HistoryMessage {
  if (message.role === "user") return message;
  return {
    ...message,
    parts: message.parts.map((part) => (part.type === "text" ? { ...part, text: undefined } : part)),
  };
}

/** Knows what the daemon has of a conversation, so that only the rest is sent. */
export class ConversationSync {
  private known: HistoryMessage[] = [];
  private sent?: { facts: string; withText: boolean };
  private version = 0;
  private lastKey = 0;

  /** The next update starts afresh. */
  reset(): void {
    this.sent = undefined;
  }

  update(messages: Message[], facts: Facts, withText: boolean): Sync {
    const changed = messages.findIndex((message, index) => !hasOutline(message, this.known[index]));
    const unchanged = changed < 0 ? messages.length : changed;
    const added = messages.slice(unchanged).map((message) => outline(message, ++this.lastKey));
    this.known = this.known.slice(0, unchanged).concat(added);

    const previous = withText && !this.sent?.withText ? undefined : this.sent;
    const keep = previous ? unchanged : 0;
    const append = this.known.slice(keep);
    this.sent = { facts: JSON.stringify(facts), withText };
    return {
      base: previous ? this.version : 0,
      version: ++this.version,
      keep,
      append: withText ? append : append.map(withoutText),
      facts: previous?.facts === this.sent.facts ? undefined : facts,
    };
  }
}
