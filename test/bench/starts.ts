import { setTimeout as sleep } from "node:timers/promises";
import type { Pi } from "../../e2e/support/pi.ts";
import type { Project } from "../../e2e/support/project.ts";
import { againstStock, type Figure } from "./figures.ts";
import { benchSession, resume, timeToRequest, writeBenchStack } from "./workload.ts";

const TYPING_MS = 10_000;

export async function* starts(project: Project): AsyncGenerator<Figure> {
  writeBenchStack(project);
  const firstRequest = async (pi: Pi, stock: boolean) => {
    const time = await timeToRequest(project, pi, stock);
    await pi.quit();
    return time;
  };
  const start = (stock: boolean) => firstRequest(project.startPi({ stock }), stock);
  for (const stock of [true, false]) await start(stock);

  yield await againstStock("Start to first request, daemon running", { pairs: 31, limit: 1.15 }, start);
  yield await againstStock("Start to first request, daemon not running", { pairs: 31, limit: 1.6 }, async (stock) => {
    await project.killDaemon("SIGTERM");
    return start(stock);
  });
  const resumed = "First turn of a resumed session of 10,000 messages";
  yield await againstStock(`${resumed}, typed after ten seconds`, { pairs: 3, limit: 1.5 }, async (stock) => {
    const pi = resume(project, 10_000, { stock });
    await Promise.all([pi.sessionId(), sleep(TYPING_MS)]);
    return firstRequest(pi, stock);
  });
  const atOnce = async (pi: Pi, stock: boolean) => {
    await pi.sessionId();
    return firstRequest(pi, stock);
  };
  const [ours, stocks] = [benchSession(project, 10_000), benchSession(project, 10_000)];
  const again = (stock: boolean) =>
    atOnce(project.startPi({ stock, args: ["--session", stock ? stocks : ours] }), stock);
  for (const stock of [true, false]) await again(stock);
  yield await againstStock(`${resumed}, at once, known to the daemon`, { pairs: 5, limit: 1.5 }, again);
  yield await againstStock(`${resumed}, at once, new to the daemon`, { pairs: 3 }, (stock) =>
    atOnce(resume(project, 10_000, { stock }), stock),
  );
}
