import { type Command, Option } from "commander";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { errorCode, importInput, type ImportOptions } from "../client/index.ts";
import { action, type Outcome, type Project } from "./action.ts";

async function init(project: Project, example: string | undefined, { id }: { id?: string }): Promise<Outcome> {
  const stack = await (await project.connect()).api.stacks.init.mutate({ example, id });
  return { data: stack, text: `Wrote ${stack.file}` };
}

async function fork(project: Project, id: string, newId: string): Promise<Outcome> {
  const stack = await (await project.connect()).api.stacks.fork.mutate({ id, newId });
  return { data: stack, text: `Wrote ${stack.file}` };
}

async function rename(project: Project, id: string, newId: string): Promise<Outcome> {
  const stack = await (await project.connect()).api.stacks.rename.mutate({ id, newId });
  return { data: stack, text: `${id} is now ${stack.id}, in ${stack.file}` };
}

async function remove(project: Project, id: string, { force }: { force?: boolean }): Promise<Outcome> {
  const stack = await (await project.connect()).api.stacks.delete.mutate({ id, force });
  return { data: stack, text: `Deleted ${stack.file}\npi-forge restore ${stack.scope}:${stack.id} brings it back.` };
}

async function restore(project: Project, id: string, revision?: string): Promise<Outcome> {
  const stack = await (await project.connect()).api.stacks.restore.mutate({ id, revision });
  return { data: stack, text: `Restored ${stack.file}` };
}

async function importFile(project: Project, path: string, options: ImportOptions, command: Command): Promise<Outcome> {
  let input;
  try {
    input = importInput(process.cwd(), path, options);
  } catch (error) {
    if (errorCode(error) === "BAD_REQUEST") command.error(`error: ${errorText(error)}`);
    throw error;
  }
  const result = await (await project.connect()).api.stacks.import.mutate(input);
  return { data: result, text: result.summary };
}

async function upgrade(project: Project, id: string, { write }: { write?: boolean }): Promise<Outcome> {
  const data = await (await project.connect()).api.stacks.upgrade.mutate({ id, write });
  const { diff, obstacles, written } = data;
  if (obstacles.length) {
    const text = [...obstacles.map(formatDiagnostic), `${id} cannot be upgraded mechanically. Nothing is written.`];
    return { data, text: text.join("\n"), failed: true };
  }
  const ending = written ? `${id} is now schema 2.` : "Nothing is written yet. --write applies this.";
  return { data, text: diff ? diff + ending : `${id} is schema 2 already.` };
}

async function use(
  project: Project,
  id: string,
  { session, all }: { session?: string; all?: boolean },
  command: Command,
): Promise<Outcome> {
  if (!session && !all) command.error("error: give --session <id> or --all");
  const pis = await (await project.connect()).api.sessions.activate.mutate({ id, sessionId: session, all });
  const lines = pis.map((pi) => `${pi.id}: ${pi.error ?? pi.activeStack ?? "no stack"}`);
  return { data: pis, text: lines.join("\n") || "No Pi is attached.", failed: pis.some((pi) => pi.error) };
}

/** The commands that change a stack, or which one runs. */
export function addWriteCommands(program: Command): void {
  program
    .command("init [example]")
    .description("write the mirror of Pi's prompt as default.json, or another example; never overwrites")
    .option("--id <id>", "the new stack's id; global:ID writes it for all projects")
    .action(action(init));
  program
    .command("fork <id> <new-id>")
    .description("copy a stack; global:ID copies it for all projects")
    .action(action(fork));
  program
    .command("rename <id> <new-id>")
    .description("give a stack another id; its file, its versions and running Pis follow")
    .action(action(rename));
  program
    .command("delete <id>")
    .description("delete a stack's file, and keep its versions")
    .option("--force", "even if it is a parent or a layer")
    .action(action(remove));
  program
    .command("restore <id> [version]")
    .description("bring a deleted stack back, or go back to an earlier version")
    .action(action(restore));
  program
    .command("import <path>")
    .description("import a stack, one of SillyTavern's files, or a file or folder of other tools' agents and rules")
    .option("--id <id>", "the new stack's id; global: alone writes new stacks for all projects")
    .option("--character-id <number>", "which of the preset's prompt orders to use (default: 100001)")
    .option("--set <name=value>", "a value such as char or user; repeatable", (value, earlier: string[] = []) => [
      ...earlier,
      value,
    ])
    .option("--card <path>", "a character card, JSON or PNG, that fills the preset")
    .option("--extends <id>", "the imported preset that a card goes on top of")
    .option("--keep-tools", "let a preset's or a card's model use Pi's tools")
    .option("--into <id>", "the stack that rules, a lorebook or regex scripts are added to")
    .option("--dry-run", "write nothing")
    .option("--overwrite", "replace a stack that has the same id")
    .action(action(importFile));
  program
    .command("upgrade <id>")
    .description("show a schema 1 stack as schema 2, or what stands in the way")
    .option("--write", "save the result")
    .action(action(upgrade));
  program
    .command("use <id>")
    .description("switch running Pis to a stack, or to none")
    .option("--session <id>", "this Pi")
    .addOption(new Option("--all", "every Pi of the project").conflicts("session"))
    .action(action(use));
}
