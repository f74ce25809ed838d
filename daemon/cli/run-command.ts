import { constants } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { errorText } from "../../shared/errors.ts";
import { dollars } from "../../shared/requests.ts";
import { countOf, listOf, printable, shorten, table } from "../../shared/text.ts";
import type { Difference, Measure, Run, RunOptions, RunProgress, RunReport, StackResult } from "../runs/contract.ts";
import { ENDING_SIGNALS } from "../runs/scratch.ts";
import { action, type Outcome, positiveInteger, type Project } from "./action.ts";

type Flags = Omit<RunOptions, "task" | "stacks"> & { stack: string[]; repeat: number };

const NO_SANDBOX = "A copy is no sandbox: the model's tools and your commands run with your rights.";

const MEASURES: Record<Measure, { name: string; text: (value: number) => string }> = {
  passed: { name: "checks passed", text: (share) => `${Math.round(100 * share)} points` },
  cost: { name: "cost", text: dollars },
  tokens: { name: "tokens", text: (count) => Math.round(count).toLocaleString("en-US") },
  toolCalls: { name: "tool calls", text: (count) => count.toFixed(1) },
  seconds: { name: "time", text: (seconds) => `${seconds.toFixed(1)} s` },
};

function runText({ stack, attempt, error, check, cost, seconds }: Run): string {
  const verdict = error !== undefined ? "error" : !check ? "done" : check.passed ? "check passed" : "check failed";
  const line = `${stack} #${attempt}: ${verdict}, ${dollars(cost)}, ${MEASURES.seconds.text(seconds)}`;
  return error === undefined ? line : `${line}\n${shorten(error, 1000).replace(/^/gm, "    ")}`;
}

function progressTeller(total: number): (progress: RunProgress) => void {
  let ended = 0;
  const say = (text: string): void => console.error(printable(text));
  return (progress) => {
    if (progress.type === "started") return say(`${progress.stack} #${progress.attempt} starts.`);
    if (progress.type === "ended") return say(`[${++ended}/${total}] ${runText(progress.run)}`);
    say(`${countOf(total, "run")}, each in a copy of the project. ${NO_SANDBOX}`);
    const folders = listOf(progress.leftOut, "and");
    if (folders) say(`Too large to copy, and ignored by git: ${folders}. --setup can make what a run needs.`);
  };
}

function rowOf({ id, passed, failed, errors, hitRate, mean }: StackResult, hasCheck: boolean): string[] {
  const cell = (measure: Measure): string => (mean ? MEASURES[measure].text(mean[measure]) : "-");
  const [checks, hits] = [
    hasCheck && mean ? `${passed}/${passed + failed}` : "-",
    mean ? `${Math.round(100 * hitRate)}%` : "-",
  ];
  return [id, checks, `${errors}`, cell("cost"), cell("tokens"), hits, cell("toolCalls"), cell("seconds")];
}

function differencesText(differences: Difference[]): string[] {
  const gaps = differences.filter(({ difference }) => Math.abs(difference) > 1e-9);
  const gapText = ({ measure, difference }: Difference): string =>
    `${MEASURES[measure].name} ${difference > 0 ? "+" : "-"}${MEASURES[measure].text(Math.abs(difference))}`;
  return [...Map.groupBy(gaps, ({ stack, against }) => `${stack} against ${against}`)].flatMap(([title, own]) => [
    title,
    ...[false, true].flatMap((isNoise) => {
      const list = own.filter(({ withinNoise }) => withinNoise === isNoise).map(gapText);
      const label = isNoise ? "Within the noise of so few runs" : "More than chance would explain";
      return list.length ? `  ${label}: ${list.join(", ")}.` : [];
    }),
  ]);
}

function reportText({ stacks, runs, differences, stopped, folder }: RunReport, hasCheck: boolean): string {
  const header = ["stack", "checks passed", "errors", "cost", "tokens", "cache hits", "tool calls", "time"];
  const cost = dollars(runs.reduce((sum, run) => sum + run.cost, 0));
  return [
    table([header, ...stacks.map((stack) => rowOf(stack, hasCheck))]),
    `Figures are means over the runs without an error. ${countOf(runs.length, "run")} cost ${cost} in all.`,
    ...(stopped ? [`Not all runs were made. ${stopped}`] : []),
    ...new Set(runs.flatMap(({ warnings, error }) => (error === undefined ? warnings : []))),
    ...differencesText(differences),
    `Each run's reply, diff and Pi session are in ${folder}`,
  ].join("\n");
}

async function runTask(_project: Project, task: string, flags: Flags, command: Command): Promise<Outcome> {
  const { stack: stacks, ...options } = flags;
  const { cwd } = command.optsWithGlobals<{ cwd: string }>();
  // The runs stop by themselves. Listening keeps the process alive to show what they found.
  for (const name of ENDING_SIGNALS) {
    process.on(name, () => process.once("exit", () => (process.exitCode = 128 + constants.signals[name])));
  }
  // The other commands start faster without it.
  const [{ run }, { checkSettings }] = await Promise.all([import("../runs/run.ts"), import("../runs/contract.ts")]);
  const settings = { ...options, task, stacks, cwd };
  try {
    checkSettings(settings);
  } catch (error) {
    command.error(`error: ${errorText(error)}`);
  }
  const report = await run({ ...settings, onProgress: progressTeller(stacks.length * flags.repeat) });
  return { data: report, text: reportText(report, flags.check !== undefined), failed: !report.ok };
}

function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number above 0, with no unit.");
  return Number(text);
}

export function addRunCommand(program: Command): void {
  program
    .command("run <task>")
    .description("give a task to real Pis in copies of the project, and compare stacks; it costs money")
    .requiredOption("--stack <id>", "a stack, or none; repeat it to compare", (id, ids: string[] = []) => [...ids, id])
    .option("--repeat <count>", "runs for each stack", positiveInteger, 1)
    .option("--check <command>", "judges a copy afterwards; exit code 0 passes")
    .option("--setup <command>", "prepares each copy")
    .option("--model <model>", "as Pi's --model")
    .option("--jobs <count>", "runs at once (default: 1)", positiveInteger)
    .option("--timeout <seconds>", "for each setup, Pi and check (default: 1800)", positiveNumber)
    .option("--max-cost <dollars>", "stop once all runs together have cost this", positiveNumber)
    .option("--approve", "trust the project for these runs, as Pi's --approve does")
    .addHelpText("after", `\n${NO_SANDBOX}`)
    .action(action(runTask));
}
