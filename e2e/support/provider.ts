import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { anthropic } from "./apis/anthropic.ts";
import type { Payload, SentMessage, ToolCall } from "./apis/api.ts";
import { completions } from "./apis/completions.ts";
import { gemini } from "./apis/gemini.ts";
import { responses } from "./apis/responses.ts";

export const APIS = { openai: completions, anthropic, responses, gemini };
export type ApiName = keyof typeof APIS;
export const API_NAMES = Object.keys(APIS) as ApiName[];

export interface Reply {
  text?: string;
  /** It is signed, on the APIs that sign. */
  thinking?: string;
  call?: ToolCall;
  calls?: ToolCall[];
  /** Answer with this HTTP error. */
  status?: number;
  /** Runs while Pi waits for the answer. */
  meanwhile?: (request: Received) => unknown;
}

/** One request as the provider got it, readable in the same way for every API. */
export class Received {
  readonly api: ApiName;
  readonly raw: string;
  readonly at = performance.now();
  /** It has been answered, or its sender has hung up. */
  isClosed = false;

  constructor(api: ApiName, raw: string) {
    this.api = api;
    this.raw = raw;
  }

  get body(): any {
    return JSON.parse(this.raw);
  }

  get payload(): Payload {
    return APIS[this.api].read(this.body);
  }

  get system(): string {
    return this.payload.system;
  }

  /** Roles and texts alone, without system messages. */
  get messages(): { role: string; text: string }[] {
    return this.payload.messages.filter(({ role }) => role !== "system").map(({ role, text }) => ({ role, text }));
  }

  get tools(): string[] {
    return this.payload.tools;
  }

  /** Why a real provider would refuse this request, going by its documentation. The stand-in answers all the same. */
  get refusals(): string[] {
    const { body, payload } = this;
    return [...emptiness(payload.messages), ...unpaired(payload.messages), ...APIS[this.api].refusals(body, payload)];
  }

  /** Signed thinking whose preceding messages have changed. The newest models drop it, or refuse the request. */
  get staleThinking(): string[] {
    return this.payload.messages
      .filter(({ signature }, index, all) => signature && signature !== signatureAfter(all.slice(0, index)))
      .map(({ thinking = "" }) => thinking);
  }
}

function signatureAfter(messages: SentMessage[]): string {
  return createHash("sha256").update(JSON.stringify(messages)).digest("base64");
}

function emptiness(messages: SentMessage[]): string[] {
  if (messages.every(({ role }) => role === "system")) return ["There are no messages."];
  return messages.flatMap(({ role, text, images, calls }, index) =>
    role === "tool" || text.trim() || images || calls.length ? [] : `Message ${index} (${role}) is empty.`,
  );
}

/** The results of a message's calls must follow it at once. */
function unpaired(messages: SentMessage[]): string[] {
  const problems: string[] = [];
  let open: string[] = [];
  const close = () => problems.push(...open.map((id) => `The call ${id} has no result.`));
  for (const { answers, calls } of messages) {
    if (answers === undefined) {
      close();
      open = calls.map(({ id }) => id);
    } else if (open.includes(answers)) open.splice(open.indexOf(answers), 1);
    else problems.push(`The result for ${answers} follows no such call.`);
  }
  close();
  return problems;
}

/** An offline model on loopback. It speaks each of the APIs, and records what it is sent. */
export class Provider {
  readonly requests: Received[] = [];
  /** What it says when no reply is scripted. */
  standardReply = "ok";
  /** Runs for every request, while Pi waits for the answer. */
  onRequest?: (request: Received) => unknown;
  private readonly script: Reply[] = [];
  private readonly server = createServer((request, response) => void this.answer(request, response));

  static async start(): Promise<Provider> {
    const provider = new Provider();
    await once(provider.server.listen(0, "127.0.0.1"), "listening");
    return provider;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get last(): Received {
    const request = this.requests.at(-1);
    if (!request) throw new Error("The provider got no request.");
    return request;
  }

  /** Scripts the next replies, in order. */
  willReply(...replies: Reply[]): void {
    this.script.push(...replies);
  }

  /** Forgets the scripted replies that no request has asked for. */
  dropScript(): void {
    this.script.length = 0;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const api = API_NAMES.find((name) => APIS[name].route.test(request.url ?? ""));
    if (!api) return void response.writeHead(404).end();
    const received = new Received(api, await text(request));
    this.requests.push(received);
    response.once("close", () => (received.isClosed = true));
    const reply = this.script.shift() ?? { text: this.standardReply };
    try {
      await this.onRequest?.(received);
      await reply.meanwhile?.(received);
    } finally {
      // A callback that throws fails the run as an unhandled rejection, and must not also leave Pi waiting.
      this.send(reply, received, response);
    }
  }

  private send(reply: Reply, received: Received, response: ServerResponse): void {
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json" });
      return void response.end(JSON.stringify({ error: { message: "Service unavailable" } }));
    }
    const { text, thinking, call, calls = call ? [call] : [] } = reply;
    const signature = thinking ? signatureAfter(received.payload.messages) : "";
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      APIS[received.api].stream({ id: String(this.requests.indexOf(received) + 1), text, thinking, signature, calls }),
    );
  }
}
