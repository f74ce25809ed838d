import { billOf, priceOf } from "../../e2e/support/anthropic-cache.ts";
import type { Project } from "../../e2e/support/project.ts";
import { block, example, history } from "../../e2e/support/stacks.ts";
import type { Figure } from "./figures.ts";
import { prose } from "./workload.ts";

const TURNS = 20;
const CHAT_MESSAGE_CHARS = 2000;
const FILES_PER_TURN = 5;
const FILE_CHARS = 8192;

const note = (text: string, more: object = {}) => ({ ...block("note", text, "user"), ...more });
const withItems = (...items: object[]) => ({ mode: "append", context: { followUps: "keep-layout" }, items });

const CASES = [
  ["Chat, a note after the history", 1.1, withItems(history(), note("Answer in plain words."))],
  ["Chat, a note at depth 2", 1.5, withItems(history(), note("Answer in plain words.", { depth: 2 }))],
  ["Chat, a `{{time}}` note with `keep`", 1.05, withItems(history(), note("It is {{time}}.", { keep: true }))],
  ["Chat, `maxMessages: 20` with `step: 10`", 1.3, withItems(history({ maxMessages: 20, step: 10 }))],
  ["Tools, the `reviewer` example", 1.1, example("reviewer")],
  ["Tools, the `patcher` example", 1.1, example("surgical-patcher")],
  ["Tools, a note after the history", undefined, withItems(history(), note("Answer in plain words."))],
  ["Tools, `keepToolResults: 10` with `step: 10`", 0.65, example("thrifty")],
] as const;

/** What the input of twenty turns costs, in plain input tokens. */
export async function billFor(project: Project, usesTools: boolean, stock: boolean): Promise<number> {
  const { provider } = project;
  const pi = project.startPi({ api: "anthropic", stock, args: stock ? [] : ["--stack", "billed"] });
  provider.requests.length = 0;
  for (let turn = 0; turn < TURNS; turn++) {
    for (let file = 0; usesTools && file < FILES_PER_TURN; file++) {
      const path = project.write(`src/${turn}-${file}.txt`, prose(`File ${turn}-${file}.`, FILE_CHARS));
      provider.willReply({ call: { name: "read", args: { path } } });
    }
    const size = usesTools ? 200 : CHAT_MESSAGE_CHARS;
    provider.willReply({ text: prose(`Answer ${turn}.`, size) });
    await pi.ask(prose(`Question ${turn}.`, size));
  }
  await pi.quit();
  return billOf(provider.requests).reduce((sum, usage) => sum + priceOf(usage), 0);
}

export async function* bill(project: Project): AsyncGenerator<Figure> {
  project.write("AGENTS.md", prose("Rules.", 1024));
  const stock = { chat: await billFor(project, false, true), tools: await billFor(project, true, true) };
  for (const [name, limit, stack] of CASES) {
    project.writeStack({ ...stack, id: "billed" });
    const usesTools = name.startsWith("Tools");
    const ratio = (await billFor(project, usesTools, false)) / (usesTools ? stock.tools : stock.chat);
    yield {
      name,
      value: `${ratio.toFixed(2)}x`,
      target: limit ? { text: `at most ${limit}x`, met: ratio <= limit } : undefined,
    };
  }
}
