import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "../../shared/errors.ts";

const FAREWELL_MS = 2000;
/** Under a git hook these name the user's repository, whatever the working directory. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|OBJECT_DIRECTORY)$/;

export interface ChildOptions {
  cwd: string;
  signal: AbortSignal;
  env?: Record<string, string>;
  input?: string;
  /** Takes the output as it comes, which is then not kept. */
  onOutput?: (text: string) => void;
}

export interface Ending {
  exitCode: number;
  stdout: string;
  stderr: string;
}

function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

/** Runs a program in a process group of its own, and ends all of that group before it returns or throws. */
export async function runChild(program: string, args: string[], options: ChildOptions): Promise<Ending> {
  const { cwd, signal, input, onOutput } = options;
  signal.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const env = { ...Object.fromEntries(inherited), PWD: cwd, ...options.env };
  const child = spawn(program, args, { cwd, env, detached: true });
  const { pid } = child;
  if (pid === undefined) {
    const [error] = (await once(child, "error")) as [Error];
    throw new ForgeError("SERVICE_UNAVAILABLE", `${program} must be on the PATH for a run (${error.message}).`);
  }

  let [stdout, stderr] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", onOutput ?? ((text: string) => (stdout += text)));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  child.stdin.on("error", () => undefined).end(input);
  const closed = once(child, "close");

  let killer: NodeJS.Timeout | undefined;
  // Asked gently, Pi ends its tools' processes, which are in groups of their own.
  const stop = (): void => {
    signalProcess(-pid, "SIGTERM");
    killer = setTimeout(() => signalProcess(-pid, "SIGKILL"), FAREWELL_MS);
  };
  signal.addEventListener("abort", stop);
  const [code, killedBy] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  signal.removeEventListener("abort", stop);
  clearTimeout(killer);
  signalProcess(-pid, "SIGKILL");
  // A process that left the group may hold the pipes open for ever.
  await Promise.race([closed, sleep(FAREWELL_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  signal.throwIfAborted();
  return { exitCode: code ?? 128 + constants.signals[killedBy], stdout, stderr };
}

export async function git(args: string[], options: ChildOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await runChild("git", args, options);
  if (exitCode) throw new ForgeError("INTERNAL_SERVER_ERROR", `git ${args[0]} failed: ${stderr.trim()}`);
  return stdout;
}
