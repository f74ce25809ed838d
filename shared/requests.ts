import { loreLines, type LoreReport } from "./lore.ts";
import type { RequestKind, StackRef } from "./pi-protocol.ts";
import type { RuleCount } from "./plan.ts";
import type { RequestView } from "./preview.ts";
import type { ProviderUsage } from "./replies.ts";
import { countOf, table } from "./text.ts";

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
  | "item-moved"
  | "tool-results"
  | "thinking"
  | "look-back";

export type RemedyKind =
  | "once"
  | "sameTools"
  | "keepLayout"
  | "keep"
  | "keepNearer"
  | "moveAndKeep"
  | "noDepth"
  | "step"
  | "stepping"
  | "lastTurn"
  | "sameSections"
  | "none";

/** Why a request stops matching the one before it. */
export interface CacheBreak {
  kind: CauseKind;
  itemId?: string;
  macro?: string;
  ruleId?: string;
  section?: string;
  message: string;
  remedy: string;
  remedyKind: RemedyKind;
}

/** How a request ended. */
export type RequestOutcome = Pick<LoggedRequest, "usage" | "error" | "route">;

export interface LoggedRequest {
  id: string;
  sessionId: string;
  sessionName?: string;
  /** Milliseconds since 1970. */
  at: number;
  kind: RequestKind;
  stack?: StackRef;
  model?: string;
  /** The model that answered. Under a virtual model it is another. */
  route?: string;
  /** Our estimate. */
  tokens: RequestView["tokens"];
  ruleCounts: RuleCount[];
  /** On the first request of a turn, if the stack has a lorebook. */
  lore?: LoreReport;
  /**
   * What the provider reads from its cache and writes to it at a higher price, by our estimate of its rule.
   * Absent for the first request that the daemon saw from this Pi.
   */
  cache?: { sharedTokens: number; writtenTokens: number; previousTokens: number; break?: CacheBreak };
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

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount && amount < 0.01 ? 4 : 2)}`;
}

/** The cost of some requests, and the share of their input that came from the cache. */
export function billOf(usages: ProviderUsage[]): { cost: number; hitRate: number } {
  const sum = (field: keyof ProviderUsage): number => usages.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  return { cost: sum("cost"), hitRate: sum("cacheRead") / (sum("input") + sum("cacheRead") + sum("cacheWrite") || 1) };
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

function billText(label: string, usages: ProviderUsage[]): string {
  const { cost, hitRate } = billOf(usages);
  return `${label}: ${countOf(usages.length, "request")}, ${percent(hitRate)} of their input from the cache, ${dollars(cost)}.`;
}

function notesOn({ error, cache }: LoggedRequest): string[] {
  if (error) return [`  Failed: ${error}`];
  return cache?.break ? [`  Cache break: ${cache.break.message}`, `  Remedy: ${cache.break.remedy}`] : [];
}

/** `whole` is the usage of all of one conversation, where the requests are only its latest. */
export function requestsText(requests: LoggedRequest[], whole: ProviderUsage[] = []): string {
  const listed = [
    ...Map.groupBy(
      requests.filter(({ usage }) => usage),
      ({ sessionId }) => sessionId,
    ),
  ];
  const bills = whole.length
    ? [billText("This conversation", whole)]
    : listed.map(([id, own]) =>
        billText(
          `Pi ${id.slice(-8)}`,
          own.flatMap(({ usage }) => usage ?? []),
        ),
      );
  if (!requests.length)
    return ["No requests are logged yet. The log is kept in the daemon's memory.", ...bills].join("\n");
  const header = [
    "time",
    "Pi",
    "kind",
    "stack",
    "tokens (est.)",
    "cached (est.)",
    "cache read (provider)",
    "hit",
    "cost",
  ];
  const rows = requests.map(({ at, sessionId, kind, stack, tokens, cache, usage }) => [
    new Date(at).toTimeString().slice(0, 8),
    sessionId.slice(-8),
    kind,
    stack?.selector ?? "none",
    String(tokens.total),
    cache ? `${cache.sharedTokens} of ${cache.previousTokens}` : "-",
    ...(usage
      ? [String(usage.cacheRead), percent(billOf([usage]).hitRate), dollars(usage.cost ?? 0)]
      : ["-", "-", "-"]),
  ]);
  const [top, ...lines] = table([header, ...rows]).split("\n");
  const explained = requests.flatMap((request, index) => [
    lines[index],
    ...(request.lore ? loreLines(request.lore) : []).map((line) => `  ${line}`),
    ...notesOn(request),
  ]);
  const intact = requests.some((request) => request.cache) && !requests.some((request) => request.cache?.break);
  return [
    top,
    ...explained,
    ...(intact ? ["No cache break: each request extends the one before it."] : []),
    ...bills,
  ].join("\n");
}
