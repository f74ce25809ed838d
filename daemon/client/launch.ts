import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ForgeError } from "../../shared/errors.ts";
import { isSupportedNode, MINIMUM_NODE } from "../../shared/versions.ts";
import { type Paths, prepareStateFolder } from "../lifecycle/paths.ts";

/** Left to itself, V8 lets a heap grow to four times what it holds, and may keep that while it is idle. */
const HEAP_FLAGS = ["--max-semi-space-size=4", "--heap-growing-percent=10", "--expose-gc"];

/** In a compiled Pi, `process.execPath` is Pi itself, and starting that would start daemons without end. */
function findNode(): string {
  if (!process.versions.bun && isSupportedNode(process.versions.node)) return process.execPath;
  const { stdout } = spawnSync("node", ["-p", "process.versions.node"], { encoding: "utf8", windowsHide: true });
  if (stdout && isSupportedNode(stdout)) return "node";
  throw new ForgeError("SERVICE_UNAVAILABLE", `pi-forge's daemon needs Node ${MINIMUM_NODE} or newer on the PATH.`);
}

/** Starts a daemon that outlives this process. It exits at once if another holds the project's lock. */
export function launchDaemon(paths: Paths): ChildProcess {
  if (process.env.PI_FORGE_DAEMON === paths.state)
    throw new ForgeError("SERVICE_UNAVAILABLE", "A daemon may not start another for its own project.");
  prepareStateFolder(paths);
  const log = openSync(paths.log, "a", 0o600);
  try {
    const script = fileURLToPath(new URL("daemon.js", import.meta.url));
    const child = spawn(findNode(), ["--no-warnings", ...HEAP_FLAGS, script], {
      cwd: paths.project,
      env: {
        NODE_COMPILE_CACHE: join(paths.state, "compiled"),
        ...process.env,
        PI_FORGE_DAEMON: paths.state,
        PI_FORGE_GLOBAL_DIR: paths.forge.global,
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
