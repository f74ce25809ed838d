import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type AgentSession,
  type AgentSessionRuntime,
  createAgentSessionFromServices,
  createAgentSessionRuntime,
  type CreateAgentSessionRuntimeFactory,
  createAgentSessionServices,
  type ExtensionFactory,
  type PromptOptions,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { vi } from "vitest";
import type { ForgeClient } from "../../daemon/client/public.ts";
import type { Preview } from "../../shared/preview.ts";
import { type ModelChoice, type Project, ROOT } from "./project.ts";
import type { Received } from "./provider.ts";
import { repliedBy } from "./sessions.ts";

const { default: forgeExtension } = await import(pathToFileURL(join(ROOT, "dist/index.js")).href);

export interface SessionOptions extends ModelChoice {
  /** Other extensions, which load before and after ours. */
  before?: ExtensionFactory[];
  after?: ExtensionFactory[];
  /** Leave pi-forge out. */
  stock?: boolean;
  /** Extensions' flags, such as `{ stack: "poet" }`. */
  flags?: Record<string, string | boolean>;
  /** Pi's `--tools`. */
  tools?: string[];
  /** Pi's `--append-system-prompt`. */
  appendSystemPrompt?: string[];
  /** The conversation so far, in Pi's form. Timestamps, and a reply's model and usage, are filled in. */
  messages?: any[];
  /** A session file to resume. */
  file?: string;
}

/** A real Pi in this process, by its SDK, with the built extension and a real daemon. It speaks like `Pi`. */
export class Session {
  /** The footer's text. */
  status: string | undefined;
  /** How the user answers dialogs: `{ confirmed: true }` or `{ value }`. */
  answer: (dialog: any) => { confirmed?: boolean; value?: string } = () => ({});
  /** What extensions threw. Pi goes on regardless. */
  readonly errors: string[] = [];
  private readonly told: string[] = [];
  private client: Promise<ForgeClient> | undefined;
  private ending: Promise<void> | undefined;

  private constructor(
    private readonly project: Project,
    /** Has `newSession`, `fork` and `switchSession`. */
    readonly runtime: AgentSessionRuntime,
  ) {}

  static async start(project: Project, options: SessionOptions = {}): Promise<Session> {
    const { before = [], after = [], flags = {}, tools, appendSystemPrompt, messages = [], file } = options;
    const { provider, id, api } = project.addModel(options);
    const ours = options.stock ? [] : [forgeExtension];

    const create: CreateAgentSessionRuntimeFactory = async ({ cwd, sessionManager, sessionStartEvent }) => {
      const services = await createAgentSessionServices({
        cwd,
        extensionFlagValues: new Map(Object.entries(flags)),
        resourceLoaderOptions: {
          extensionFactories: [...before, ...ours, ...after],
          appendSystemPrompt,
          noThemes: true,
        },
      });
      const model = services.modelRuntime.getModel(provider, id);
      if (!model) throw new Error(`Pi did not take the model: ${JSON.stringify(services.diagnostics)}`);
      const made = await createAgentSessionFromServices({ services, sessionManager, sessionStartEvent, model, tools });
      return { ...made, services, diagnostics: services.diagnostics };
    };
    const sessionManager = file ? SessionManager.open(file) : SessionManager.create(project.dir);
    for (const [timestamp, message] of messages.entries()) {
      const defaults = message.role === "assistant" ? repliedBy({ api, provider, model: id }) : {};
      sessionManager.appendMessage({ timestamp, ...defaults, ...message });
    }
    const place = { cwd: project.dir, agentDir: project.path("~/.pi/agent"), sessionManager };
    const started = new Session(project, await createAgentSessionRuntime(create, place));
    started.runtime.setRebindSession(() => started.bind());
    await started.bind();
    return started;
  }

  /** Pi's own session, which has `compact`, `reload`, `steer`, `abort`, `executeBash`, `messages` and more. */
  get session(): AgentSession {
    return this.runtime.session;
  }

  /** All that extensions have told the user. */
  get notices(): string {
    return this.told.join("\n");
  }

  /** Runs a slash command and returns what it told the user. */
  async command(text: string): Promise<string> {
    const start = this.told.length;
    await this.session.prompt(text);
    return this.told.slice(start).join("\n");
  }

  /** Does something, waits until Pi is idle, and returns the requests that reached the provider meanwhile. */
  async requestsOf(action: () => unknown): Promise<Received[]> {
    const { requests } = this.project.provider;
    const start = requests.length;
    await action();
    await this.session.waitForIdle();
    return requests.slice(start);
  }

  turn(message: string, options?: PromptOptions): Promise<Received[]> {
    return this.requestsOf(() => this.session.prompt(message, options));
  }

  /** Runs a turn and returns its first request. */
  async ask(message: string, options?: PromptOptions): Promise<Received> {
    const [request] = await this.turn(message, options);
    if (!request) throw new Error(`No request was sent.\n${this.notices}\n${this.errors.join("\n")}`);
    return request;
  }

  /** The public `preview` for this Pi and its active stack: of a next message, or with any other input. */
  async preview(input: string | object = {}): Promise<Preview> {
    const forge = await (this.client ??= this.project.connect());
    const { sessionId } = this.session;
    const fields = typeof input === "string" ? { message: input } : input;
    // A Pi attaches, and then names its stack, a moment after it has started.
    const source = async () => {
      const pi = (await forge.sessions.list.query()).find(({ id }) => id === sessionId);
      const id = pi?.activeSelector ?? (pi?.layers.length ? "none" : undefined);
      return "id" in fields || "text" in fields ? pi && {} : id && { id };
    };
    const stack = await vi.waitUntil(source, { timeout: 10_000, interval: 20 });
    return forge.preview.query({ sessionId, ...stack, ...fields });
  }

  quit(): Promise<void> {
    return (this.ending ??= this.runtime.dispose());
  }

  private bind(): Promise<void> {
    const { runtime, session } = this;
    const ui: Record<string | symbol, unknown> = {
      ...session.extensionRunner.getUIContext(),
      notify: (text: string) => this.told.push(text),
      setStatus: (_key: string, text: string | undefined) => (this.status = text),
      confirm: async (title: string, message: string) =>
        this.answer({ method: "confirm", title, message }).confirmed ?? false,
      select: async (title: string, options: string[]) => this.answer({ method: "select", title, options }).value,
    };
    return session.bindExtensions({
      mode: "rpc",
      uiContext: ui as any,
      commandContextActions: {
        waitForIdle: () => session.waitForIdle(),
        newSession: (options) => runtime.newSession(options),
        fork: (id, options) => runtime.fork(id, options),
        navigateTree: (id, options) => session.navigateTree(id, options),
        switchSession: (file, options) => runtime.switchSession(file, options),
        reload: () => session.reload(),
      },
      onError: ({ event, error }) => this.errors.push(`${event}: ${error}`),
    });
  }
}
