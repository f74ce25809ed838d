import { hash } from "node:crypto";
import type { HistoryMessage } from "../../shared/conversation.ts";

export const MESSAGES_PER_DIGEST = 100;

/** Lets a Pi and the daemon tell how much of a conversation they both have, without sending it. */
export function digestsOf(messages: HistoryMessage[]): string[] {
  return Array.from({ length: Math.floor(messages.length / MESSAGES_PER_DIGEST) }, (_, run) => {
    const fields = messages
      .slice(run * MESSAGES_PER_DIGEST, (run + 1) * MESSAGES_PER_DIGEST)
      .flatMap(({ role, timestamp, toolCallId, wrapping, parts }) => [
        [role, timestamp, toolCallId, wrapping, parts.length].join(),
        // A text has its length before it, so no two conversations read alike.
        ...parts.map((part) =>
          part.type === "text" ? `${part.section} ${part.chars} ${part.text}` : JSON.stringify(part),
        ),
      ]);
    return hash("sha256", fields.join("\n"), "base64");
  });
}
