import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Provider, Received } from "./provider.ts";

/** A real Pi in RPC mode. */
export class Pi {
  /** Everything that Pi has written, parsed. */
  readonly events: any[] = [];
  /** How the user answers dialogs, such as `{ confirmed: true }` or `{ value }`. */
  answer: (dialog: any) => object = () => ({ cancelled: true });
  stderr = "";
  readonly child: ChildProcessWithoutNullStreams;
  private readonly provider: Provider;
  private readonly arrivals = new EventEmitter();
  private readonly exited: Promise<unknown>;
  private lastId = 0;

  constructor(child: ChildProcessWithoutNullStreams, provider: Provider) {
    this.child = child;
    this.provider = provider;
    this.exited = once(child, "close");
    child.stdin.on("error", () => undefined);
    child.stderr.on("data", (chunk) => (this.stderr += chunk));
    // readline would also split at U+2028, which JSON may hold.
    let rest = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) this.receive(JSON.parse(line));
    });
  }

  /** All that extensions have told the user. */
  get notices(): string {
    return this.noticesSince(0);
  }

  /** The footer's text. */
  get status(): string | undefined {
    return this.events.findLast((event) => event.method === "setStatus")?.statusText;
  }

  /** Sends one of Pi's RPC commands and returns its data. */
  async call(type: string, fields: object = {}): Promise<any> {
    const id = String(++this.lastId);
    const answered = this.next((event) => event.type === "response" && event.id === id);
    this.write({ id, type, ...fields });
    const { success, error, data } = await answered;
    if (!success) throw new Error(error);
    return data;
  }

  /** Runs a slash command and returns what it told the user. */
  async command(message: string): Promise<string> {
    const start = this.events.length;
    await this.call("prompt", { message });
    return this.noticesSince(start);
  }

  /** Runs a turn to its end, and returns the requests that reached the provider in it. */
  async turn(message: string, fields: object = {}): Promise<Received[]> {
    const start = this.provider.requests.length;
    await Promise.all([
      this.next((event) => event.type === "agent_settled"),
      this.call("prompt", { message, ...fields }),
    ]);
    return this.provider.requests.slice(start);
  }

  /** Runs a turn and returns its first request. */
  async ask(message: string, fields: object = {}): Promise<Received> {
    const [request] = await this.turn(message, fields);
    if (!request) throw new Error(`No request was sent.\n${this.notices}\n${this.stderr}`);
    return request;
  }

  async sessionId(): Promise<string> {
    return (await this.call("get_state")).sessionId;
  }

  next(matches: (event: any) => boolean): Promise<any> {
    return new Promise((resolve, reject) => {
      const check = (event: any) => {
        if (!matches(event)) return;
        this.arrivals.off("event", check);
        resolve(event);
      };
      this.arrivals.on("event", check);
      void this.exited.then(() => reject(new Error(`Pi exited.\n${this.stderr}`)));
    });
  }

  async quit(): Promise<void> {
    this.child.stdin.end();
    await this.exited;
  }

  async kill(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.exited;
  }

  private noticesSince(start: number): string {
    const notices = this.events.slice(start).filter((event) => event.method === "notify");
    return notices.map((event) => event.message).join("\n");
  }

  private receive(event: any): void {
    this.events.push(event);
    if (event.type === "extension_ui_request" && ["confirm", "select"].includes(event.method)) {
      this.write({ type: "extension_ui_response", id: event.id, ...this.answer(event) });
    }
    this.arrivals.emit("event", event);
  }

  private write(message: object): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
