import { relative } from "node:path";
import type { Command } from "commander";
import { countLevel, formatDiagnostic } from "../../shared/diagnostics.ts";
import type { EntryOrigin, Origins } from "../../shared/origins.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { listOf, table } from "../../shared/text.ts";
import { isInside } from "../client/index.ts";
import { action, type Outcome, type Project } from "./action.ts";

/** The heading or the text says these, or they have done their work in the merge. */
const UNLISTED = /^(id|content|file|before|after|\$.*)$/;

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "    ");
}

function section(title: string, body: string): string {
  return body && `--- ${title} ---\n${body}`;
}

function entryText(entry: Record<string, unknown>, { id, from, changedBy }: EntryOrigin, textFile?: string): string {
  const origin = [`from ${from}`, changedBy.length && `changed by ${listOf(changedBy, "and")}`, textFile];
  const fields = Object.entries(entry)
    .filter(([key, value]) => !UNLISTED.test(key) && value !== undefined && !(key === "enabled" && value))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const text = typeof entry.content === "string" && indented(entry.content);
  return [`${id} (${origin.filter(Boolean).join(", ")})`, `  ${fields.join(", ")}`, text].filter(Boolean).join("\n");
}

function partsText(stack: Stack, { settings, items, rules }: Origins, project: string): string[] {
  const textIn = (file?: string): string | undefined =>
    file && `text in ${isInside(project, file) ? relative(project, file) : file}`;
  const rows = settings.map(({ path, value, from }) => [from ?? "(default)", `${path}: ${JSON.stringify(value)}`]);
  return [
    section("settings", table(rows)),
    section("items", items.map((it, index) => entryText(stack.items[index] ?? {}, it, textIn(it.textFile))).join("\n")),
    section("rules", rules.map((it, index) => entryText(stack.regex?.rules[index] ?? {}, it)).join("\n")),
  ];
}

async function show(project: Project, id: string): Promise<Outcome> {
  const { api } = await project.connect();
  const resolved = await api.parts.resolved.query({ id });
  const { selector, stack, origins, parents, diagnostics } = resolved;
  const layers = (await api.layers.list.query())
    .flatMap(({ owner, layers: named }) => named.map((it) => ({ selector: it.selector ?? it.name, owner })))
    .filter((layer) => layer.selector !== selector);
  const sections = [
    parents.length ? `${selector}, on top of ${parents.map((it) => it.selector).join(", ")}` : selector,
    ...(stack && origins ? partsText(stack, origins, project.paths.project) : []),
    section("layers", table(layers.map((layer) => [layer.selector, layer.owner]))),
    diagnostics.map(formatDiagnostic).join("\n"),
  ];
  return {
    data: { ...resolved, layers },
    text: sections.filter(Boolean).join("\n\n"),
    failed: countLevel(diagnostics, "error") > 0,
  };
}

export function addShowCommand(program: Command): void {
  program
    .command("show <id>")
    .description("print a stack with its parents and files merged in, and where each part comes from")
    .action(action(show));
}
