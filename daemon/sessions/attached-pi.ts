import { EventEmitter, on } from "node:events";
import type { Registrations } from "../../shared/catalog.ts";
import { withDeadline } from "../../shared/deadline.ts";
import { type ErrorCode, errorText, ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { PiCall, PiCalls, PiEvent, Trust, StackRef } from "../../shared/pi-protocol.ts";
import { Queue } from "../../shared/queue.ts";

/** An attached Pi as scripts and the editor see it. */
export interface SessionInfo {
  /** Pi's session id, with a suffix if another Pi has the same session open. */
  id: string;
  pid: number;
  name?: string;
  trusted: boolean;
  /** The id of the active stack, and its scoped selector. */
  activeStack: string | null;
  activeSelector: string | null;
  /** The ids of the layers that are in force. */
  layers: string[];
  /** The next payload will be captured. */
  armed: boolean;
}

export interface Reply {
  id: number;
  value?: unknown;
  error?: { code: ErrorCode; message: string };
}

const PATIENCE_MS: Partial<Record<keyof PiCalls, number>> = { render: LIMITS.moduleRenderMs, try: LIMITS.triedReplyMs };

/** The daemon's end of one Pi's connection. It can put questions to that Pi. */
export class AttachedPi {
  packages: Registrations = { macros: [], slots: [] };
  /** The version of the stack that its latest request was planned with. */
  pinned?: StackRef;
  /** Snapshots build on one another, so their users take turns. */
  readonly snapshots = new Queue();
  readonly attachedAt = Date.now();
  private readonly outbox = new EventEmitter();
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  /** A late answer to an earlier connection must match no call. */
  private lastCallId = Date.now();

  constructor(
    readonly clientId: string,
    public trust: Trust,
    readonly info: SessionInfo,
  ) {}

  events(signal?: AbortSignal): AsyncIterable<[PiEvent]> {
    return on(this.outbox, "event", { signal }) as AsyncIterable<[PiEvent]>;
  }

  tell(event: PiEvent): void {
    this.outbox.emit("event", event);
  }

  async ask<Name extends keyof PiCalls>(
    name: Name,
    input: Parameters<PiCalls[Name]>[0],
  ): Promise<ReturnType<PiCalls[Name]>> {
    const id = ++this.lastCallId;
    const replied = new Promise<Reply>((resolve) => this.waiting.set(id, resolve));
    this.tell({ type: "call", id, name, input } as PiCall);
    const limit = PATIENCE_MS[name] ?? LIMITS.daemonAnswerMs;
    const { value, error } = await withDeadline(() => replied, limit, `Pi ${this.info.id} did not answer`)
      .catch((timeout: unknown): Reply => ({ id, error: { code: "TIMEOUT", message: errorText(timeout) } }))
      .finally(() => this.waiting.delete(id));
    if (error) throw name === "render" ? new Error(error.message) : new ForgeError(error.code, error.message);
    return value as ReturnType<PiCalls[Name]>;
  }

  receive(reply: Reply): void {
    this.waiting.get(reply.id)?.(reply);
  }

  hangUp(): void {
    for (const id of this.waiting.keys())
      this.receive({ id, error: { code: "NOT_FOUND", message: `Pi ${this.info.id} has left.` } });
  }
}
