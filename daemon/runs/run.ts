import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathsFor } from "../lifecycle/paths.ts";
import { prepareStateFolder } from "../lifecycle/state-folder.ts";
import { Batch } from "./batch.ts";
import { compare } from "./compare.ts";
import { checkSettings, type Run, type RunOptions, type RunReport } from "./contract.ts";
import { Scratch } from "./scratch.ts";
import { takeSnapshot } from "./snapshot.ts";

/**
 * Gives a task to real Pis, each with one of the stacks and in a throwaway copy of the project, and compares them.
 * A copy is no sandbox. After `signal` or Ctrl+C, the report has the runs that were begun.
 */
export async function run({ signal, onProgress, ...options }: RunOptions): Promise<RunReport> {
  const settings = checkSettings(options);
  const paths = pathsFor(settings.cwd);
  prepareStateFolder(paths);
  const scratch = new Scratch(signal);
  try {
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
    const results = join(paths.state, "runs", `${time}-${basename(scratch.folder).slice(-6)}`);
    const snapshot = await takeSnapshot(paths.project, scratch.folder, scratch.signal);
    onProgress?.({ type: "copied", leftOut: snapshot.leftOut });
    const batch = new Batch(settings, { paths, snapshot, scratch, results });

    // The stacks take turns, so that a slow hour or an early stop hits them alike.
    const waiting = Array.from({ length: settings.repeat }, (_, round) =>
      settings.stacks.map((stack) => ({ stack, attempt: round + 1 })),
    )
      .flat()
      .entries();
    const runs: Run[] = [];
    let stopped: string | undefined;
    const work = async (): Promise<void> => {
      for (const [index, { stack, attempt }] of waiting) {
        if ((stopped ??= batch.objection)) return;
        onProgress?.({ type: "started", stack, attempt });
        const ended = (runs[index] = await batch.run(stack, attempt));
        onProgress?.({ type: "ended", run: ended });
      }
    };
    const workers = Array.from({ length: settings.jobs }, work);
    await Promise.all(workers).catch(async (error: unknown) => {
      scratch.stop();
      await Promise.allSettled(workers);
      throw error;
    });

    const { stacks, differences } = compare(settings.stacks, runs);
    const ok = stacks.every(({ passed }) => passed === settings.repeat);
    const report = { ok, stacks, runs, differences, stopped, leftOut: snapshot.leftOut, folder: results };
    mkdirSync(results, { recursive: true });
    writeFileSync(join(results, "report.json"), JSON.stringify(report, null, 2));
    return report;
  } finally {
    await scratch.close();
  }
}
