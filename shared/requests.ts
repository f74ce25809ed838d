import type { RequestKind, StackRef } from "./pi-protocol.ts";
import type { RuleCount } from "./plan.ts";
import type { RequestView } from "./preview.ts";
import { table } from "./text.ts";

export type CauseKind =
  | "model"
  | "tools"
  | "stack-edit"
  | "compaction"
  | "macro"
  | "item"
  | "pi-section"
  | "rule"
  | "history-window"
  | "history-changed"
  | "follow-up-layout"
  | "item-moved";

/** Why a request stops matching the one before it. */
export interface CacheBreak {
  kind: CauseKind;
  itemId?: string;
  macro?: string;
  ruleId?: string;
  section?: string;
  message: string;
  remedy: string;
}

/** Token counts as the provider reported them. */
export interface ProviderUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** How a request ended. */
export type RequestOutcome = Pick<LoggedRequest, "usage" | "error">;

export interface LoggedRequest {
  id: string;
  sessionId: string;
  sessionName?: string;
  /** Milliseconds since 1970. */
  at: number;
  kind: RequestKind;
  stack?: StackRef;
  model?: string;
  /** Our estimate. */
  tokens: RequestView["tokens"];
  ruleCounts: RuleCount[];
  /** Absent for the first request that the daemon saw from this Pi. */
  cache?: { sharedTokens: number; previousTokens: number; break?: CacheBreak };
  usage?: ProviderUsage;
  /** The provider refused the request, or it was aborted. */
  error?: string;
  hasPayload: boolean;
  /** It was captured, but the payload was too large to keep, or has made way for newer ones. */
  payloadDropped?: boolean;
}

/** Both requests in outline, from the message in which they part. */
export interface RequestChange {
  before: string;
  after: string;
  /** Where in both texts the first difference is, if the new request does not simply extend the old. */
  breakOffset?: number;
}

export function requestsText(requests: LoggedRequest[]): string {
  if (!requests.length) return "No requests are logged yet. The log is kept in the daemon's memory.";
  const header = ["time", "Pi", "kind", "stack", "tokens (est.)", "shared (est.)", "cache read (provider)"];
  const rows = requests.map(({ at, sessionId, kind, stack, tokens, cache, usage }) => [
    new Date(at).toTimeString().slice(0, 8),
    sessionId.slice(-8),
    kind,
    stack?.selector ?? "none",
    String(tokens.total),
    cache ? `${cache.sharedTokens} of ${cache.previousTokens}` : "-",
    usage ? String(usage.cacheRead) : "-",
  ]);
  const [top, ...lines] = table([header, ...rows]).split("\n");
  const explained = lines.map((line, index) => {
    const { cache, error } = requests[index] ?? {};
    const cause = cache?.break;
    if (error) return `${line}\n  Failed: ${error}`;
    return cause ? `${line}\n  Cache break: ${cause.message}\n  Remedy: ${cause.remedy}` : line;
  });
  const intact = requests.some((request) => request.cache) && !requests.some((request) => request.cache?.break);
  return [top, ...explained, ...(intact ? ["No cache break: each request extends the one before it."] : [])].join("\n");
}
