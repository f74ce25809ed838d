import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../../e2e/support/project.ts";
import { longSession } from "../../e2e/support/sessions.ts";
import { example } from "../../e2e/support/stacks.ts";
import { billFor } from "./bill.ts";
import { againstStock, type Figure } from "./figures.ts";
import { prose } from "./workload.ts";

const VALUES = Array.from({ length: 200 }, (_, n) =>
  createHash("sha256").update(String(n)).digest("base64").slice(0, 32),
);
const MESSAGES = 1000;
const WARM_UP_TURNS = 10;
const PAUSE_MS = 50;

/** Every fifth holds a value. */
function messageText(index: number): string {
  return prose(`Message ${index} has ${index % 5 ? "nothing" : VALUES[(index / 5) % VALUES.length]}.`, 2048, index);
}

export async function* secrets(project: Project): AsyncGenerator<Figure> {
  project.write(".env", VALUES.map((value, n) => `SERVICE_${n}_KEY=${value}\n`).join(""));
  project.writeStack({ ...example("secret-redaction"), id: "billed" });
  const resume = (stock: boolean) => {
    const args = ["--session", longSession(project, MESSAGES, messageText), ...(stock ? [] : ["--stack", "billed"])];
    return project.startPi({ stock, args });
  };
  const [ourPi, stockPi] = [resume(false), resume(true)];
  let turn = MESSAGES;
  const time = async (stock: boolean) => {
    await sleep(PAUSE_MS);
    const since = performance.now();
    const { at, raw } = await (stock ? stockPi : ourPi).ask(messageText(turn++));
    project.provider.requests.length = 0;
    if (VALUES.some((value) => raw.includes(value)) !== stock)
      throw new Error(`Masking ${stock ? "ran" : "did not run"}.`);
    return at - since;
  };
  for (let warmUp = 0; warmUp < 2 * WARM_UP_TURNS; warmUp++) await time(warmUp % 2 === 0);
  yield await againstStock("Turn at 1,000 messages, 200 secrets and detection", { pairs: 61, limit: 1.3 }, time);
  await Promise.all([ourPi.quit(), stockPi.quit()]);

  project.write("AGENTS.md", prose(`Rules, with ${VALUES[0]}.`, 1024));
  const ratio = (await billFor(project, true, false)) / (await billFor(project, true, true));
  const target = { text: "at most 1.05x", met: ratio <= 1.05 };
  yield { name: "Tools, 200 secrets and detection", value: `${ratio.toFixed(2)}x`, target };
}
