import { Agent, type IncomingMessage, request } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import {
  createTRPCClient,
  httpLink,
  httpSubscriptionLink,
  splitLink,
  type TRPCClient,
  type TRPCLink,
} from "@trpc/client";
import { EventSource, type FetchLike } from "eventsource";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import type { DaemonRecord } from "../lifecycle/record.ts";
import type { AppRouter } from "../router/index.ts";

export type DaemonApi = TRPCClient<AppRouter>;

export interface TransportOptions {
  headers?: () => Record<string, string>;
  /** Finds the daemon again when the known one is gone. */
  relocate?: () => Promise<DaemonRecord>;
  /** Called when a subscription's stream ends, for whatever reason. Such streams then keep no process alive. */
  onStreamEnd?: () => void;
}

interface Call {
  method?: string;
  headers?: object;
  body?: unknown;
  signal?: AbortSignal | null;
}

/**
 * A typed client over node:http with an agent of its own. The global fetch and the default agent both honour
 * HTTP_PROXY inside Pi, which would hand the token and the prompts to the proxy.
 */
export class Transport {
  readonly api: DaemonApi;
  private readonly agent: Agent;
  private readonly streams = new Set<EventSource>();
  private readonly link: TRPCLink<AppRouter>;
  private closed = false;

  constructor(
    public record: DaemonRecord,
    private readonly options: TransportOptions = {},
  ) {
    // A kept socket to a dead daemon fails in a way that leaves open whether the call arrived. A new one is refused.
    this.agent = new Agent({ keepAlive: !options.relocate });
    const url = "http://daemon/trpc";
    const { streams } = this;
    const fetchStream: FetchLike = (target, init) => this.openStream(String(target), init);
    class Stream extends EventSource {
      constructor(target: string) {
        super(target, { fetch: fetchStream });
        streams.add(this);
      }
      override close(): void {
        streams.delete(this);
        super.close();
      }
    }
    const calls = httpLink({
      url,
      methodOverride: "POST",
      fetch: async (target, init) => {
        const response = await this.send(target as string, init ?? {});
        return { ok: response.statusCode === 200, json: () => json(response) };
      },
    });
    const subscriptions = httpSubscriptionLink({ url, EventSource: Stream });
    this.link = splitLink({ condition: ({ type }) => type === "subscription", true: subscriptions, false: calls });
    this.api = createTRPCClient<AppRouter>({ links: [this.link] });
  }

  /** A client whose calls are all cancelled with this signal. */
  until(signal: AbortSignal): DaemonApi {
    const cancellable: TRPCLink<AppRouter> =
      () =>
      ({ op, next }) =>
        next({ ...op, signal });
    return createTRPCClient<AppRouter>({ links: [cancellable, this.link] });
  }

  close(): void {
    this.closed = true;
    for (const stream of this.streams) stream.close();
    this.agent.destroy();
  }

  private async openStream(url: string, init: Call): ReturnType<FetchLike> {
    const response = await this.send(url, init);
    const { onStreamEnd } = this.options;
    if (onStreamEnd) response.once("close", onStreamEnd).socket.unref();
    const headers = { get: (name: string): string | null => response.headers[name]?.toString() ?? null };
    return {
      url,
      headers,
      status: response.statusCode ?? 0,
      redirected: false,
      body: Readable.toWeb(response) as ReadableStream,
    };
  }

  private async send(url: string, call: Call): Promise<IncomingMessage> {
    if (typeof call.body === "string" && Buffer.byteLength(call.body) > LIMITS.rpcBodyBytes) {
      throw new ForgeError(
        "PAYLOAD_TOO_LARGE",
        `The request is larger than the limit of ${megabytes(LIMITS.rpcBodyBytes)}.`,
      );
    }
    try {
      return await this.request(url, call);
    } catch (error) {
      // A refused connection carried nothing, so even a write can be sent again.
      if (!this.options.relocate || ownValue(error, "code") !== "ECONNREFUSED") throw error;
      this.record = await this.options.relocate();
      return this.request(url, call);
    }
  }

  private request(url: string, { method, headers, body, signal }: Call): Promise<IncomingMessage> {
    if (this.closed) throw new Error("The connection to the pi-forge daemon is closed.");
    const { port, token } = this.record;
    const options = {
      host: "127.0.0.1",
      port,
      method,
      path: url.slice("http://daemon".length),
      agent: this.agent,
      signal: signal ?? undefined,
      headers: { ...headers, ...this.options.headers?.(), authorization: `Bearer ${token}` },
    };
    return new Promise((resolve, reject) => request(options, resolve).on("error", reject).end(body));
  }
}
