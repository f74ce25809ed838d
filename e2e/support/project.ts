import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { ForgeClient } from "../../daemon/client/public.ts";
import type { LIMITS } from "../../shared/limits.ts";
import { Pi } from "./pi.ts";
import { API_NAMES, type ApiName, APIS, Provider } from "./provider.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
/** PI_PACKAGE runs the suite on another release of Pi. */
const PI_PACKAGE = process.env.PI_PACKAGE ?? join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
export const PI_MANIFEST = JSON.parse(readFileSync(join(PI_PACKAGE, "package.json"), "utf8"));
export const PI_CLI = join(PI_PACKAGE, PI_MANIFEST.bin.pi);

// Loaded before any test sets limits, which it would keep.
const { connect } = await import(pathToFileURL(join(ROOT, "dist/client.js")).href);

export interface ModelChoice {
  api?: ApiName;
  /** Fields of a model in Pi's models.json. */
  model?: { id?: string; reasoning?: boolean; compat?: object; input?: string[]; contextWindow?: number };
}

export interface PiOptions extends ModelChoice {
  args?: string[];
  /** Give no `--model`. */
  withoutModel?: boolean;
  /** Leave pi-forge out. */
  stock?: boolean;
  env?: Record<string, string>;
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container, nothing may reap a detached process. Its sockets stay open until its last thread has ended.
    return !existsSync("/proc") || !/State:\sZ.*Threads:\s1\n/s.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** A scratch project with a home folder and a provider of its own. It owns this process's environment until it is closed. */
export class Project {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "forge-")));
  readonly dir = join(this.root, "my project");
  readonly home = join(this.root, "home");
  readonly env: Record<string, string>;
  readonly provider: Provider;
  private readonly children: ChildProcess[] = [];
  private readonly clients: ForgeClient[] = [];
  readonly models: Record<string, object> = {};
  private readonly formerEnv = { ...process.env };

  private constructor(provider: Provider) {
    this.provider = provider;
    this.env = {
      PATH: process.env.PATH ?? "",
      HOME: this.home,
      PI_OFFLINE: "1",
      // Pi starts in half the time with its compiled code kept.
      NODE_COMPILE_CACHE: join(ROOT, "node_modules/.cache/node"),
    };
    setEnvironment(this.env);
    mkdirSync(this.dir);
    for (const api of API_NAMES) this.addModel({ api });
    this.write("~/.pi/agent/settings.json", { retry: { baseDelayMs: 10 }, compaction: { keepRecentTokens: 1 } });
  }

  static async create(): Promise<Project> {
    return new Project(await Provider.start());
  }

  /** A path in the project, or with `~/` in the home folder. */
  path(name: string): string {
    return name.startsWith("~/") ? join(this.home, name.slice(2)) : resolve(this.dir, name);
  }

  write(name: string, content: string | Uint8Array | object): string {
    const file = this.path(name);
    const isData = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, isData ? content : JSON.stringify(content, null, 2));
    return file;
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  writeStack(stack: { id: string; [key: string]: unknown }, scope: "project" | "global" = "project"): string {
    return this.write(`${scope === "global" ? "~/" : ""}.pi/forge/prompt-stacks/${stack.id}.json`, stack);
  }

  readStack(id: string): string {
    return this.read(`.pi/forge/prompt-stacks/${id}.json`);
  }

  /** Sets limits for the processes that start from now on. */
  setLimits(limits: Partial<typeof LIMITS>): void {
    this.env.PI_FORGE_TEST_LIMITS = JSON.stringify(limits);
    setEnvironment(this.env);
  }

  /** Makes this the model of the API's stand-in, for the Pis that start from now on. */
  addModel({ api = "openai", model }: ModelChoice): { provider: string; id: string; api: string } {
    const { piName, basePath } = APIS[api];
    const provider = `offline-${api}`;
    const entry = { id: "offline-model", input: ["text", "image"], contextWindow: 100_000_000, ...model };
    this.models[provider] = { baseUrl: this.provider.url + basePath, api: piName, apiKey: "none", models: [entry] };
    // A Pi that is starting may be reading the file.
    renameSync(this.write("~/.pi/agent/models.new", { providers: this.models }), this.path("~/.pi/agent/models.json"));
    return { provider, id: entry.id, api: piName };
  }

  /** An extension with the commands that RPC mode lacks: /reload-now and /go-to ENTRY. */
  get navigator(): string {
    return this.write(
      "~/navigator.js",
      `export default (pi) => {
        pi.registerCommand("reload-now", { handler: (_text, ctx) => ctx.reload() });
        pi.registerCommand("go-to", { handler: (id, ctx) => ctx.navigateTree(id) });
      };`,
    );
  }

  startPi(options: PiOptions = {}): Pi {
    return new Pi(this.spawn([PI_CLI, ...this.piArguments(options), "--mode", "rpc"], options.env), this.provider);
  }

  /** `pi -p` */
  printPi(message: string, options: PiOptions = {}): Promise<Outcome> {
    return this.node([PI_CLI, ...this.piArguments(options), "-p", message], options.env);
  }

  /** The `pi-forge` command. */
  cli(...args: string[]): Promise<Outcome> {
    return this.node([join(ROOT, "dist/bin.js"), ...args]);
  }

  async node(args: string[], env?: Record<string, string | undefined>): Promise<Outcome> {
    const child = this.spawn(args, env);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { code, stdout, stderr };
  }

  spawn(args: string[], env?: Record<string, string | undefined>) {
    const child = spawn(process.execPath, args, { cwd: this.dir, env: { ...this.env, ...env } });
    this.children.push(child);
    return child;
  }

  /** The built `pi-forge/client`, which starts the daemon. */
  async connect(): Promise<ForgeClient> {
    const client = await connect({ cwd: this.dir });
    this.clients.push(client);
    return client;
  }

  get recordFile(): string | undefined {
    return globSync(join(this.home, ".pi/forge-state/*/daemon.json"))[0];
  }

  /** What the project's daemon wrote about itself, if there is one. */
  get daemon(): { pid: number; port: number; token: string; instance: string } | undefined {
    const file = this.recordFile;
    return file ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  }

  /** Every daemon that has served this project and still runs. */
  runningDaemons(): number[] {
    const logs = globSync(join(this.home, ".pi/forge-state/*/daemon.log")).map((file) => readFileSync(file, "utf8"));
    return [...logs.join("").matchAll(/ serves .* \(pid (\d+)\)/g)].map((match) => Number(match[1])).filter(isAlive);
  }

  async killDaemon(signal = "SIGKILL"): Promise<void> {
    for (const pid of this.runningDaemons()) {
      process.kill(pid, signal);
      while (isAlive(pid)) await sleep(10);
    }
  }

  async close(): Promise<void> {
    for (const client of this.clients) client.close();
    const running = this.children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    await this.killDaemon();
    this.provider.close();
    setEnvironment(this.formerEnv);
    // A daemon that was only just starting exits when it finds its project gone.
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private piArguments(options: PiOptions): string[] {
    const { provider, id } = this.addModel(options);
    const model = options.withoutModel ? [] : ["--model", `${provider}/${id}`];
    return [...model, ...(options.stock ? [] : ["-e", ROOT]), ...(options.args ?? [])];
  }
}

/** A Pi or a client in this process, and the daemon that it starts, must see none of the developer's own settings. */
function setEnvironment(variables: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (name.startsWith("PI_")) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, variables);
}
