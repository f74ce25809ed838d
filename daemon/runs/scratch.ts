import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function removeFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    remove();
  } catch {
    // Some tools, such as Go, make their folders read-only.
    execFileSync("chmod", ["-R", "u+rwx", folder]);
    remove();
  }
}

/** A temporary folder, and all else that must not outlast the runs, however the process ends. */
export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "pi-forge-run-")));
  /** The state folders of the copies' daemons. A daemon exits when its own is gone. */
  readonly states = new Set<string>();
  private readonly stopping = new AbortController();
  private caught?: NodeJS.Signals;

  constructor(private readonly outer?: AbortSignal) {
    for (const name of ENDING_SIGNALS) process.on(name, this.onSignal);
    process.on("exit", this.clear);
    outer?.addEventListener("abort", this.stop);
    if (outer?.aborted) this.stop();
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  readonly stop = (): void => this.stopping.abort(new Error("The runs were interrupted."));

  close(): void {
    for (const name of ENDING_SIGNALS) process.off(name, this.onSignal);
    process.off("exit", this.clear);
    this.outer?.removeEventListener("abort", this.stop);
    this.clear();
    // Listening kept the signal from ending a script, so it is given again.
    if (this.caught && !process.listenerCount(this.caught)) process.kill(process.pid, this.caught);
  }

  private readonly onSignal = (name: NodeJS.Signals): void => {
    this.caught = name;
    this.stop();
  };

  private readonly clear = (): void => {
    this.stop();
    for (const folder of [...this.states, this.folder]) removeFolder(folder);
  };
}
