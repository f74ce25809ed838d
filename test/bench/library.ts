import { readFileSync } from "node:fs";
import type { Project } from "../../e2e/support/project.ts";
import { type Figure, median, milliseconds } from "./figures.ts";
import { largePreset } from "./large-preset.ts";
import { macroStack, resume, timeToRequest, writeBenchStack } from "./workload.ts";

async function medianTime(runs: number, job: (run: number) => Promise<unknown>): Promise<number> {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await job(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

export async function* library(project: Project): AsyncGenerator<Figure> {
  const forge = await project.connect();
  // Each draft is new, as when someone types.
  const draft = (run: number) => JSON.stringify(macroStack(`draft-${run}`, 300));
  const preview = await medianTime(21, (run) => forge.preview.query({ text: draft(run) }));
  yield { name: "Preview of a new 300-item draft", value: milliseconds(preview) };

  const preset = project.write("~/large.json", largePreset());
  const viaClient = await medianTime(5, async () => {
    await forge.stacks.import.mutate({ fileName: "large.json", data: readFileSync(preset, "base64"), overwrite: true });
    await forge.preview.query({ id: "large" });
  });
  const target = { text: "under 2 s", met: viaClient < 2000 };
  yield { name: "Import and preview of a 3 MB preset", value: milliseconds(viaClient), target };
  const viaCommands = await medianTime(5, async () => {
    for (const args of [
      ["import", preset, "--overwrite"],
      ["preview", "large"],
    ]) {
      const { code, stderr } = await project.cli(...args);
      if (code) throw new Error(stderr);
    }
  });
  yield { name: "The same as two `pi-forge` commands", value: milliseconds(viaCommands) };
  await forge.stacks.delete.mutate({ id: "large" });

  await project.killDaemon();
  writeBenchStack(project);
  const cpu = [];
  for (const count of [100, 1000]) {
    for (let n = 1; n < count; n++) project.writeStack(macroStack(`stack-${n}`, 10));
    await project.cli("validate");
    // Fields 14 and 15 are the process's user and system time. The daemon's start is in both figures.
    const fields = readFileSync(`/proc/${project.daemon!.pid}/stat`, "utf8").split(" ");
    cpu.push(Number(fields[13]) + Number(fields[14]));
    await project.killDaemon();
  }
  const growth = cpu[1] / cpu[0];
  yield {
    name: "`validate` of 1,000 stacks against 100",
    value: `${growth.toFixed(1)}x the daemon's CPU`,
    target: { text: "at most 12x", met: growth <= 12 },
  };
  const list = () => forge.stacks.list.query();
  yield { name: "1,000 stack files: daemon start and first list", value: milliseconds(await medianTime(1, list)) };
  yield { name: "1,000 stack files: list", value: milliseconds(await medianTime(11, list)) };
  const pi = resume(project, 100);
  const turns = [];
  for (let turn = 0; turn < 21; turn++) turns.push(await timeToRequest(project, pi, false));
  yield { name: "1,000 stack files: turn at 100 messages", value: milliseconds(median(turns)) };
}
