import type { TriedReply } from "../../shared/replies.ts";

/** How one version's request stands. */
export type Outcome =
  { state: "waiting" | "stopped" } | { state: "failed"; error: string } | { state: "answered"; reply: TriedReply };
