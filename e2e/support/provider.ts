import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Reply {
  text?: string;
  call?: { name: string; args: object };
  /** Answer with this HTTP error. */
  status?: number;
  /** Runs while Pi waits for the answer. */
  meanwhile?: () => unknown;
}

/** One request as the provider got it, readable in the same way for both APIs. */
export class Received {
  readonly raw: string;
  readonly at: number;

  constructor(raw: string, at: number) {
    this.raw = raw;
    this.at = at;
  }

  get body(): any {
    return JSON.parse(this.raw);
  }

  get system(): string {
    const { system, messages } = this.body;
    return textOf(system ?? messages.find(isSystem)?.content);
  }

  get messages(): { role: string; text: string }[] {
    return this.body.messages
      .filter((message: any) => !isSystem(message))
      .map(({ role, content }: any) => ({ role, text: textOf(content) }));
  }

  get tools(): string[] {
    return this.body.tools?.map((tool: any) => tool.name ?? tool.function.name) ?? [];
  }
}

function isSystem({ role }: { role: string }): boolean {
  return role === "system" || role === "developer";
}

function textOf(content: any): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.flatMap((block) => block.text ?? (block.content ? textOf(block.content) : [])).join("\n");
}

function openAiEvents({ text, call }: Reply, id: string): object[] {
  const toolCall = call && { index: 0, id, function: { name: call.name, arguments: JSON.stringify(call.args) } };
  const usage = { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 40 } };
  return [
    { choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: toolCall && [toolCall] } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage },
  ];
}

function anthropicEvents({ text, call }: Reply, id: string): object[] {
  const usage = { input_tokens: 60, output_tokens: 5, cache_read_input_tokens: 40 };
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
    : { type: "text_delta", text };
  return [
    { type: "message_start", message: { id, role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** An offline model on loopback. It speaks the OpenAI-completions and Anthropic APIs, and records what it is sent. */
export class Provider {
  readonly requests: Received[] = [];
  /** What it says when no reply is scripted. */
  standardReply = "ok";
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

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.requests.push(new Received(await text(request), performance.now()));
    const reply = this.script.shift() ?? { text: this.standardReply };
    await reply.meanwhile?.();
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json" });
      return void response.end(JSON.stringify({ error: { message: "Service unavailable" } }));
    }
    const id = `call_${this.requests.length}`;
    const isAnthropic = request.url?.includes("/messages");
    const lines = (isAnthropic ? anthropicEvents : openAiEvents)(reply, id).map(
      (event: any) => `${isAnthropic ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(lines.join("") + (isAnthropic ? "" : "data: [DONE]\n\n"));
  }
}
