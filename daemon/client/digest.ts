import { createHash } from "node:crypto";
import type { HistoryMessage } from "../../shared/conversation.ts";

export const MESSAGES_PER_DIGEST = 100;

/** Lets a Pi and the daemon tell how much of a conversation they both have, without sending it. */
export function digestsOf(messages: HistoryMessage[]): string[] {
  return Array.from({ length: Math.floor(messages.length / MESSAGES_PER_DIGEST) }, (_, run) => {
    const hash = createHash("sha256");
    const own = messages.slice(run * MESSAGES_PER_DIGEST, (run + 1) * MESSAGES_PER_DIGEST);
    const shapes = own.map(({ role, timestamp, toolCallId, wrapping, parts }) => {
      for (const part of parts) if (part.type === "text") hash.update(part.text ?? "");
      const sizes = parts.map((part) => (part.type === "text" ? [part.section, part.chars] : part));
      return [role, timestamp, toolCallId, wrapping, sizes];
    });
    // With the length of each text, no two conversations read alike.
    return hash.update(JSON.stringify(shapes)).digest("base64");
  });
}
