import { randomUUID } from "node:crypto";
import { type DaemonApi, ensureDaemon, errorCode, findDaemon, type Paths, Transport } from "../daemon/client/index.ts";
import { unlessAborted, withDeadline } from "../shared/deadline.ts";
import { errorText, ForgeError } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import { CLIENT_HEADER, LOOK_MS, type PiEvent, type Trust, TRUST_HEADER } from "../shared/pi-protocol.ts";

const FAREWELL_MS = 500;
const TRIES = 3;

export interface LinkListener {
  /** A daemon that was just attached to knows nothing of this Pi. */
  introduce(api: DaemonApi): Promise<void>;
  onEvent(event: PiEvent): void;
  /** Nobody waits any more for what that daemon asked. */
  onCut(): void;
  /** The session is over, though nobody said so. */
  hasEnded(): boolean;
}

export interface CallOptions {
  signal?: AbortSignal;
  limitMs?: number;
}

type Job<Result> = (api: DaemonApi) => Promise<Result>;

/** One session's connection to the daemon. It attaches on demand, and again whenever it was cut. */
export class DaemonLink {
  private readonly clientId = randomUUID();
  private readonly lifetime = new AbortController();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly lookout = setInterval(() => void this.lookForDaemon().catch(() => undefined), LOOK_MS).unref();
  private attaching?: Promise<Transport>;
  private transport?: Transport;
  /** The daemon went away without saying so. */
  private crashed = false;
  private looking = false;

  constructor(
    private readonly paths: Paths,
    private readonly trust: Trust,
    private readonly sessionId: string,
    private readonly listener: LinkListener,
  ) {}

  get isAttached(): boolean {
    return this.attaching !== undefined;
  }

  open(): void {
    this.inBackground(this.attach());
  }

  async call<Result>(job: Job<Result>, { signal, limitMs = LIMITS.planAnswerMs }: CallOptions = {}): Promise<Result> {
    for (let tries = 1; ; tries++) {
      const transport = await unlessAborted(this.attach(), signal);
      const attempt = (until: AbortSignal): Promise<{ value: Result } | { error: unknown }> =>
        job(transport.until(until)).then(
          (value) => ({ value }),
          (error: unknown) => ({ error }),
        );
      const outcome = await withDeadline(attempt, limitMs, "The pi-forge daemon did not answer", signal);
      if ("value" in outcome) return outcome.value;

      const code = errorCode(outcome.error);
      if (code && code !== "PRECONDITION_FAILED") throw outcome.error;
      if (tries === TRIES) throw this.unreachable(outcome.error);
      // The daemon may only have lost the conversation, which the job then sends again.
      if (!code || tries > 1) this.drop(transport);
    }
  }

  /** For work that nothing depends on. Whatever made it fail is reported by the next call that matters. */
  inBackground(work: Promise<unknown>): void {
    const settled = work.catch(() => undefined).finally(() => this.unfinished.delete(settled));
    this.unfinished.add(settled);
  }

  /** Tells a daemon that is there, and starts none. */
  tell(job: Job<unknown>): void {
    if (this.isAttached) this.inBackground(this.call(job));
  }

  /** Waits, briefly, for what the daemon is still being told. */
  async settled(): Promise<void> {
    await withDeadline(() => Promise.all(this.unfinished), FAREWELL_MS, "").catch(() => undefined);
  }

  async close(): Promise<void> {
    clearInterval(this.lookout);
    if (this.transport) await this.settled();
    this.lifetime.abort();
    this.transport?.close();
  }

  private attach(): Promise<Transport> {
    this.lifetime.signal.throwIfAborted();
    return (this.attaching ??= this.connect()
      .catch((error: unknown) => {
        // A daemon can die between its hello and the stream.
        if (errorCode(error) || this.lifetime.signal.aborted) throw error;
        return this.connect();
      })
      .catch((error: unknown) => {
        this.attaching = undefined;
        throw errorCode(error) ? error : this.unreachable(error);
      }));
  }

  private async connect(): Promise<Transport> {
    const { promise: attached, resolve, reject } = Promise.withResolvers<void>();
    const record = await ensureDaemon(this.paths, this.lifetime.signal);
    const onEnd = (): void => {
      reject(new Error("it closed the connection"));
      if (this.drop(transport)) this.crashed = true;
    };
    const transport = new Transport(record, {
      headers: () => ({ [CLIENT_HEADER]: this.clientId, [TRUST_HEADER]: this.trust }),
      onStreamEnd: onEnd,
    });
    const onData = (event: PiEvent): void => {
      if (event.type === "attached") resolve();
      else if (event.type === "stopping") this.drop(transport);
      else if (!this.lifetime.signal.aborted && !this.listener.hasEnded()) this.listener.onEvent(event);
    };
    transport.api.pi.attach.subscribe({ sessionId: this.sessionId, pid: process.pid }, { onData, onError: reject });
    try {
      const introduce = (until: AbortSignal): Promise<void> =>
        attached.then(() => this.listener.introduce(transport.until(until)));
      await withDeadline(introduce, LIMITS.daemonAnswerMs, "it did not answer", this.lifetime.signal);
    } catch (error) {
      transport.close();
      throw error;
    }
    this.crashed = false;
    return (this.transport = transport);
  }

  /** Returns false if it was dropped already. */
  private drop(transport: Transport): boolean {
    transport.close();
    if (this.transport !== transport) return false;
    this.transport = this.attaching = undefined;
    this.listener.onCut();
    return true;
  }

  /** Joins a daemon that someone else started, and starts one again after a crash, once. */
  private async lookForDaemon(): Promise<void> {
    if (this.listener.hasEnded()) return this.close();
    if (this.attaching || this.looking) return;
    const { crashed } = this;
    [this.looking, this.crashed] = [true, false];
    try {
      if (crashed || (await findDaemon(this.paths))) await this.attach();
    } finally {
      this.looking = false;
    }
  }

  private unreachable(error: unknown): ForgeError {
    const message = `The pi-forge daemon cannot be reached: ${errorText(error).replace(/\.$/, "")}. Its log is ${this.paths.log}.`;
    return new ForgeError("SERVICE_UNAVAILABLE", message);
  }
}
