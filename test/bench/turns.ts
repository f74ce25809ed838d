import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../e2e/support/project.ts";
import { againstStock, type Figure } from "./figures.ts";
import { resume, timeToRequest, writeBenchStack } from "./workload.ts";

const WARM_UP_TURNS = 3;
/** Lets one Pi finish with its turn, and the daemon log it, before the other's is timed. */
const PAUSE_MS = 200;
const SIZES = [
  { messages: 100, pairs: 21, limit: 1.5 },
  { messages: 1000, pairs: 21, limit: 1.25 },
  { messages: 10_000, pairs: 11, limit: 1.25 },
];

export async function* turns(project: Project): AsyncGenerator<Figure> {
  writeBenchStack(project);
  for (const { messages, ...runs } of SIZES) {
    const [ourPi, stockPi] = [resume(project, messages), resume(project, messages, { stock: true })];
    const time = async (stock: boolean) => {
      await sleep(PAUSE_MS);
      return timeToRequest(project, stock ? stockPi : ourPi, stock);
    };
    for (let turn = 0; turn < 2 * WARM_UP_TURNS; turn++) await time(turn % 2 === 0);
    yield await againstStock(`Turn at ${messages.toLocaleString("en")} messages`, runs, time);
    await Promise.all([ourPi.quit(), stockPi.quit()]);
  }
}
