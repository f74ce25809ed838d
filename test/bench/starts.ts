import type { Pi } from "../../e2e/support/pi.ts";
import type { Project } from "../../e2e/support/project.ts";
import { againstStock, type Figure } from "./figures.ts";
import { resume, timeToRequest, writeBenchStack } from "./workload.ts";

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
  for (const messages of [1000, 10_000]) {
    const name = `First turn of a resumed session, ${messages.toLocaleString("en")} messages`;
    yield await againstStock(name, { pairs: 3 }, async (stock) => {
      const pi = resume(project, messages, { stock });
      await pi.sessionId();
      return firstRequest(pi, stock);
    });
  }
}
