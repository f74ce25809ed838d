import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ForgeError } from "../../shared/errors.ts";
import { isSupportedNode, MINIMUM_NODE } from "../../shared/versions.ts";
import { movedFolders, type Paths } from "../lifecycle/paths.ts";
import { prepareStateFolder } from "../lifecycle/state-folder.ts";

/** Left to itself, V8 lets a heap grow to four times what it holds, and may keep that while it is idle. */
const HEAP_FLAGS = ["--max-semi-space-size=4", "--heap-growing-percent=10", "--expose-gc"];

/** Runs outside the project, because Windows looks for a program in the working directory first. */
function outputOf({ state }: Paths, program: string, ...args: string[]): string {
  return spawnSync(program, args, { cwd: state, encoding: "utf8", windowsHide: true }).stdout ?? "";
}

/** In a compiled Pi, `process.execPath` is Pi itself, and starting that would start daemons without end. */
function findNode(paths: Paths): string {
  if (!process.versions.bun && isSupportedNode(process.versions.node)) return process.execPath;
  const answer = outputOf(paths, "node", "-p", "process.versions.node + ' ' + process.execPath");
  const [, version = "", file] = /^(\S+) (.+)/.exec(answer) ?? [];
  if (file && isSupportedNode(version)) return file;
  throw new ForgeError("SERVICE_UNAVAILABLE", `pi-forge's daemon needs Node ${MINIMUM_NODE} or newer on the PATH.`);
}

/** Stands in a daemon's command line, and in that of no other process. */
function markOf({ state }: Paths): string {
  return `--pi-forge-daemon=${state}`;
}

export function codeCacheOf({ state }: Paths): string {
  return join(state, "compiled");
}

/** Starts a daemon that outlives this process. It exits at once if another holds the project's lock. */
export function launchDaemon(paths: Paths): ChildProcess {
  if (process.env.PI_FORGE_DAEMON === paths.state)
    throw new ForgeError("SERVICE_UNAVAILABLE", "A daemon may not start another for its own project.");
  prepareStateFolder(paths);
  const log = openSync(paths.log, "a", 0o600);
  try {
    const script = fileURLToPath(new URL("daemon.js", import.meta.url));
    const child = spawn(findNode(paths), ["--no-warnings", ...HEAP_FLAGS, script, paths.project, markOf(paths)], {
      // Windows cannot move or delete a folder that is some process's working directory.
      cwd: paths.state,
      env: {
        NODE_COMPILE_CACHE: codeCacheOf(paths),
        ...process.env,
        ...movedFolders(),
        PI_FORGE_DAEMON: paths.state,
      },
      stdio: ["ignore", log, log],
      detached: true,
      windowsHide: true,
    });
    // A failed start shows as a daemon that never answers.
    child.on("error", () => undefined).unref();
    return child;
  } finally {
    closeSync(log);
  }
}

function commandLineOf(paths: Paths, pid: number): string {
  if (process.platform === "linux") return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  if (process.platform !== "win32") return outputOf(paths, "ps", "-ww", "-o", "command=", "-p", `${pid}`);
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
  return outputOf(paths, "powershell", "-NoProfile", "-Command", query);
}

/** Whether a process is a daemon of this project. A recorded pid alone proves nothing, since pids are used again. */
export function isOurDaemon(paths: Paths, pid: number): boolean {
  try {
    return commandLineOf(paths, pid).includes(markOf(paths));
  } catch {
    return false;
  }
}
