import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const WHOLLY = { recursive: true, force: true, maxRetries: 5 };

export async function removeFolder(folder: string): Promise<void> {
  await rm(folder, WHOLLY).catch(() => {
    // Some tools, such as Go, make their folders read-only.
    execFileSync("chmod", ["-R", "u+rwx", folder]);
    return rm(folder, WHOLLY);
  });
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
    process.on("exit", this.onExit);
    outer?.addEventListener("abort", this.stop);
    if (outer?.aborted) this.stop();
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  readonly stop = (): void => this.stopping.abort(new Error("The runs were interrupted."));

  async close(): Promise<void> {
    await Promise.allSettled([...this.states, this.folder].map(removeFolder));
    for (const name of ENDING_SIGNALS) process.off(name, this.onSignal);
    process.off("exit", this.onExit);
    this.outer?.removeEventListener("abort", this.stop);
    // Listening kept the signal from ending a script, so it is given again.
    if (this.caught && !process.listenerCount(this.caught)) process.kill(process.pid, this.caught);
  }

  private readonly onSignal = (name: NodeJS.Signals): void => {
    this.caught = name;
    this.stop();
  };

  private readonly onExit = (): void => {
    this.stop();
    for (const folder of [...this.states, this.folder]) rmSync(folder, WHOLLY);
  };
}
