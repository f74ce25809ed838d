import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { countLevel, type Diagnostic, formatDiagnostic } from "../../shared/diagnostics.ts";
import { previewText, SAMPLE_NOTE } from "../../shared/preview-text.ts";
import { requestsText } from "../../shared/requests.ts";
import { stacksText, validationText } from "../../shared/stack-text.ts";
import type { DaemonApi } from "../client/index.ts";
import { action, type Outcome, positiveInteger, type Project } from "./action.ts";

interface Trial {
  message?: string;
  path?: string;
  session?: string;
}

function noStacks({ paths }: Project): string {
  return `There are no stacks in ${paths.project}. pi-forge init writes one, and --cwd names another project.`;
}

/** The daemon, with the modules that a Pi started now would get. Those of running Pis are not swapped under them. */
async function withCurrentModules(project: Project): Promise<DaemonApi> {
  const { api } = await project.connect();
  if (!(await api.catalog.query()).stale) return api;
  if ((await api.sessions.list.query()).length) console.error("A module changed on disk. /preset reload loads it.");
  else await api.modules.reload.mutate();
  return api;
}

async function list(project: Project): Promise<Outcome> {
  const stacks = await (await withCurrentModules(project)).stacks.list.query();
  return { data: stacks, text: stacksText(stacks) || noStacks(project) };
}

/** No id has a slash, and few look like a file that lies here. */
function isPath(word: string): boolean {
  return /[\\/]/.test(word) || (word.includes(".") && statSync(word, { throwIfNoEntry: false })?.isFile() === true);
}

async function validate(project: Project, named: string[], { strict }: { strict?: boolean }): Promise<Outcome> {
  const api = await withCurrentModules(project);
  const passes = (diagnostics: Diagnostic[]): boolean =>
    !countLevel(diagnostics, "error") && !(strict && countLevel(diagnostics, "warning"));
  const { ids, paths } = Object.groupBy(named, (word) => (isPath(word) ? "paths" : "ids"));
  const checked = await api.stacks.validateAll.query({ ids, files: paths?.map((path) => resolve(path)) });
  const stacks = checked.stacks.map(({ id, diagnostics }) => ({ id, ok: passes(diagnostics), diagnostics }));
  const modules = (await api.catalog.query()).diagnostics;
  const { diagnostics } = checked;
  // A check in CI that runs in the wrong folder must not pass on nothing.
  if (!stacks.length) diagnostics.push({ level: "warning", code: "no-stacks", message: noStacks(project) });
  const ok = stacks.every((stack) => stack.ok) && (named.length > 0 || passes([...diagnostics, ...modules]));
  const lines = [
    ...[...diagnostics, ...modules].map(formatDiagnostic),
    ...stacks.map(({ id, diagnostics }) => validationText(id, diagnostics)),
  ];
  return { data: { ok, stacks, modules, diagnostics }, text: lines.join("\n"), failed: !ok };
}

async function preview(project: Project, id: string, { message, path, session }: Trial): Promise<Outcome> {
  const view = await (await withCurrentModules(project)).preview.query({ id, message, path, sessionId: session });
  const { system, tools, settings, diagnostics, tokens, sample } = view;
  const messages = view.messages.map(({ role, text }) => ({ role, text }));
  return { data: { system, messages, tools, settings, diagnostics, tokens, sample }, text: previewText(view) };
}

async function diff(
  project: Project,
  a: string,
  b: string | undefined,
  { message, session, against }: Trial & { against?: string },
  command: Command,
): Promise<Outcome> {
  const other = b ?? against;
  if (!other || (b && against)) command.error("error: give either a second stack or --against <git-ref>");
  const [{ stacks }, trial] = [await withCurrentModules(project), { message, sessionId: session }];
  const data = await (b
    ? stacks.diff.query({ a, b, ...trial })
    : stacks.diffAgainst.query({ id: a, ref: other, ...trial }));
  return {
    data,
    text:
      (data.sample ? SAMPLE_NOTE : "") +
      (data.diff || "The two send the same request. Their settings, policies and rules are the same too."),
  };
}

async function requests(project: Project, { session, limit }: { session?: string; limit?: number }): Promise<Outcome> {
  const logged = (await (await project.connectIfRunning())?.requests.list.query({ sessionId: session, limit })) ?? [];
  return { data: logged, text: requestsText(logged) };
}

function withTrialOptions(command: Command): Command {
  return command
    .option("--message <text>", "the user's next message")
    .option("--session <id>", "use this Pi's sections, tools and conversation, not samples");
}

/** The commands that only look. */
export function addInspectCommands(program: Command): void {
  program.command("list").description("show all stacks").action(action(list));
  program
    .command("validate [id-or-path...]")
    .description("check the named stacks, those that are made from the named files, or all stacks, layers and modules")
    .option("--strict", "fail on warnings too")
    .action(action(validate));
  withTrialOptions(program.command("preview <id>"))
    .description("show the request that a stack makes, with tokens per item")
    .option("--path <file>", "show the request that follows a read of this file, relative to the project")
    .action(action(preview));
  withTrialOptions(program.command("diff <a> [b]"))
    .description("compare two stacks' requests, settings, policies and rules")
    .option("--against <git-ref>", "compare one stack with what it was at that commit")
    .action(action(diff));
  program
    .command("requests")
    .description("show recent requests, and what broke the prompt cache")
    .option("--session <id>", "only those of this Pi")
    .option("--limit <count>", "only the latest", positiveInteger)
    .action(action(requests));
}
