import { LRUCache } from "lru-cache";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { LoggedRequest, RequestChange, RequestOutcome } from "../../shared/requests.ts";
import { cacheBreak } from "./cache-remedies.ts";

export interface LogEntry {
  request: Omit<LoggedRequest, keyof RequestOutcome | "hasPayload">;
  change?: RequestChange;
  /** The same Pi's request before this one. */
  previousId?: string;
}

const BYTES_PER_ROW = 100;

function sizeOf({ request, change }: LogEntry): number {
  const rows = 5 + request.tokens.uses.length + request.ruleCounts.length + 2 * (request.lore?.entries.length ?? 0);
  return rows * BYTES_PER_ROW + 2 * ((change?.before.length ?? 0) + (change?.after.length ?? 0));
}

/** Recent requests of all Pis, and the payloads that were captured. In memory only; the oldest go first. */
export class RequestLog {
  private readonly entries = new LRUCache<string, LogEntry>({
    max: LIMITS.loggedRequests,
    maxSize: LIMITS.loggedRequestBytes,
    sizeCalculation: sizeOf,
  });
  private readonly outcomes = new LRUCache<string, RequestOutcome>({ max: LIMITS.loggedRequests });
  private readonly payloads = new LRUCache<string, string>({
    max: LIMITS.capturedPayloads,
    maxSize: LIMITS.capturedPayloadBytes,
    sizeCalculation: (text) => text.length,
  });
  private readonly captured = new LRUCache<string, true>({ max: LIMITS.loggedRequests });

  constructor(private readonly onChange: () => void) {}

  add(entry: LogEntry): void {
    // One huge prompt must not push every other request out.
    this.entries.set(
      entry.request.id,
      sizeOf(entry) > LIMITS.loggedRequestBytes / 4 ? { ...entry, change: undefined } : entry,
    );
    this.onChange();
  }

  addOutcome(requestId: string, outcome: RequestOutcome): void {
    this.outcomes.set(requestId, outcome);
    this.onChange();
  }

  addPayload(requestId: string, text: string): void {
    this.payloads.set(requestId, text);
    this.captured.set(requestId, true);
    this.onChange();
  }

  /** Oldest first. */
  list(): LoggedRequest[] {
    return [...this.entries.rvalues()].map((entry) => this.complete(entry as LogEntry));
  }

  get(id: string): { request: LoggedRequest; change?: RequestChange; payload?: string } {
    const entry = this.entries.peek(id);
    if (!entry) throw new ForgeError("NOT_FOUND", "That request is no longer in the log.");
    return { request: this.complete(entry), change: entry.change, payload: this.payloads.peek(id) };
  }

  private complete(entry: LogEntry): LoggedRequest {
    const { request } = entry;
    const hasPayload = this.payloads.has(request.id);
    const payloadDropped = hasPayload ? undefined : this.captured.peek(request.id);
    const outcome = this.outcomes.peek(request.id);
    const cache = request.cache && { ...request.cache, ...this.rerouting(entry, outcome?.route) };
    return { ...request, ...outcome, cache, hasPayload, payloadDropped };
  }

  /** A virtual model's route is known only from its answer. */
  private rerouting({ request: { model }, previousId = "" }: LogEntry, route = model): Partial<LoggedRequest["cache"]> {
    const previous = this.entries.peek(previousId)?.request;
    const before = previous && this.outcomes.peek(previous.id)?.route;
    if (route === model || !before || before === route || previous.model !== model) return {};
    return { sharedTokens: 0, break: cacheBreak("model", `The request was routed to ${route}.`, "once") };
  }
}
