import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../e2e/support/project.ts";
import { type Figure, median } from "./figures.ts";
import { resume, writeBenchStack } from "./workload.ts";

const PIS = 20;
const ROUNDS = 250;
const SETTLE_MS = 15_000;

export async function* memory(project: Project): AsyncGenerator<Figure> {
  const residentMb = () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(project.daemon?.pid)])) / 1024;
  const figure = (name: string, value: number, limit?: number): Figure => ({
    name: `Daemon memory, ${name}`,
    value: `${value.toFixed(0)} MB`,
    target: limit ? { text: `under ${limit} MB`, met: value < limit } : undefined,
  });

  writeBenchStack(project);
  await (await project.connect()).preview.query({ id: "default" });
  await sleep(SETTLE_MS);
  yield figure("idle", residentMb(), 100);

  const pis = Array.from({ length: PIS }, () => resume(project, 1000));
  await Promise.all(pis.map((pi) => pi.sessionId()));
  for (const pi of pis) await pi.ask("Hello");
  const samples = [residentMb()];
  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all(pis.map((pi) => pi.ask(`Turn ${round}`)));
    project.provider.requests.length = 0;
    samples.push(residentMb());
  }
  const fifth = ROUNDS / 5;
  yield figure(`${PIS} Pis at 1,000 messages, highest in 5,000 turns`, Math.max(...samples), 250);
  yield figure("median of the first 1,000 turns", median(samples.slice(0, fifth)));
  yield figure("median of the last 1,000 turns", median(samples.slice(-fifth)));

  await Promise.all(pis.map((pi) => pi.quit()));
  await sleep(SETTLE_MS);
  yield figure(`${SETTLE_MS / 1000} s after they left`, residentMb());
}
