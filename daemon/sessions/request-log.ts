import { LRUCache } from "lru-cache";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { LoggedRequest, RequestChange, RequestOutcome } from "../../shared/requests.ts";

export interface LogEntry {
  request: Omit<LoggedRequest, keyof RequestOutcome | "hasPayload">;
  change?: RequestChange;
}

const BYTES_PER_ROW = 100;

function sizeOf({ request, change }: LogEntry): number {
  const rows = 5 + request.tokens.uses.length + request.ruleCounts.length;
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
      sizeOf(entry) > LIMITS.loggedRequestBytes / 4 ? { request: entry.request } : entry,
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

  private complete({ request }: LogEntry): LoggedRequest {
    const hasPayload = this.payloads.has(request.id);
    const payloadDropped = hasPayload ? undefined : this.captured.peek(request.id);
    return { ...request, ...this.outcomes.peek(request.id), hasPayload, payloadDropped };
  }
}
