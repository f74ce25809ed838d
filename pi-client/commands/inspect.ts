import { parseArgs } from "node:util";
import { countLevel, formatDiagnostic, summarizeDiagnostics } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { RuleCount } from "../../shared/plan.ts";
import { previewText } from "../../shared/preview-text.ts";
import { requestsText } from "../../shared/requests.ts";
import { ownStack } from "../../shared/selector.ts";
import { stacksText, validationText } from "../../shared/stack-text.ts";
import { countOf } from "../../shared/text.ts";
import { usagesOnBranch } from "../request/bill.ts";
import type { CommandParts, Subcommands } from "./command.ts";

const SHOWN_REQUESTS = 10;

export function noStacks({ trust }: CommandParts): string {
  return trust === "none"
    ? "There are no global stacks, and the project's are hidden because it is not trusted."
    : "There are no stacks yet. /preset init writes one, and /preset ui opens the editor.";
}

function titled(title: string, lines: string[]): string[] {
  return lines.length ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function countText({ ruleId, matches, changed }: RuleCount): string {
  return `${ruleId}: matched ${countOf(matches, "time")}, changed ${countOf(changed, "text")}`;
}

export async function validate(parts: CommandParts, ids?: string[]): Promise<string> {
  const checked = await parts.link.call((api) => api.stacks.validateAll.query({ ids }));
  if ([checked, ...checked.stacks].some(({ diagnostics }) => countLevel(diagnostics, "error")))
    parts.output.failProcess();
  const stacks = checked.stacks.map(({ id, diagnostics }) => validationText(id, diagnostics));
  return [...checked.diagnostics.map(formatDiagnostic), stacks.join("\n") || noStacks(parts)].join("\n");
}

/** The commands that only look. */
export const INSPECT_COMMANDS: Subcommands = {
  list: {
    description: "Show all stacks",
    async run(parts) {
      const stacks = await parts.link.call((api) => api.stacks.list.query());
      return stacksText(stacks, parts.selection.stack?.selector) || noStacks(parts);
    },
  },
  status: {
    description: "Show the active stack",
    async run({ selection, link, host, models }) {
      const stack = await selection.resolve();
      if (!stack) return `No stack is active.${selection.skipsLayers ? " The layers are switched off." : ""}`;
      const stale = stack.staleLayers ? `. A last good version is in force: ${stack.staleLayers}` : "";
      const layers = stack.layers.length ? [`Layers: ${stack.layers.join(", ")}${stale}`] : [];
      const tools = `Tools: ${host.pi.getActiveTools().join(", ") || "(none)"}`;
      if (!ownStack(stack)) return ["No stack is active.", ...layers, tools].join("\n");
      const { diagnostics } = stack.stale
        ? { diagnostics: [] }
        : await link.call((api) => api.stacks.validate.query({ id: stack.selector }));
      return [
        `Active stack: ${stack.id} (${stack.selector}, ${selection.isAutomatic ? "auto-activated" : "chosen"})`,
        stack.stale
          ? `Its last good version is in force: ${stack.stale}`
          : `Check: ${summarizeDiagnostics(diagnostics)}`,
        models.text,
        ...layers,
        tools,
      ].join("\n");
    },
  },
  preview: {
    usage: "[ID] [--message TEXT] [--path FILE]",
    description: "Show the next request, or the one after a read of a file",
    takesStack: true,
    completions: ["--message", "--path"],
    async run({ selection, link }, args) {
      const options = { message: { type: "string" }, path: { type: "string" } } as const;
      const { values, positionals: words } = parseArgs({ args, options, allowPositionals: true });
      const active = words.length ? undefined : await selection.resolve();
      const id = words.join(" ") || active?.selector;
      if (!id) throw new ForgeError("BAD_REQUEST", "No stack is active. Name one: /preset preview ID.");
      const digest = active?.stale ? active.revision : undefined;
      // Pi's file picker puts an @ before a path.
      const path = values.path?.replace(/^@/, "");
      return previewText(await link.call((api) => api.preview.query({ id, digest, path, message: values.message })));
    },
  },
  validate: {
    usage: "[ID]",
    description: "Check a stack: the active one, else all",
    takesStack: true,
    async run(parts, words) {
      const { link, selection } = parts;
      const active = words.length ? undefined : ownStack(selection.stack);
      if (active?.stale && !(await link.call((api) => api.stacks.list.query())).some(({ id }) => id === active.id)) {
        throw new ForgeError(
          "NOT_FOUND",
          `${active.stale} Its last good version is in force, and /preset ui can restore it.`,
        );
      }
      const named = words.join(" ") || active?.selector;
      return validate(parts, named ? [named] : undefined);
    },
  },
  diagnostics: {
    description: "Show the last request's problems and rule matches, and the modules",
    async run({ link, selection, report }) {
      const modules = await link.call((api) => api.catalog.query());
      const stack = ownStack(selection.stack);
      const { diagnostics } =
        stack && !stack.stale
          ? await link.call((api) => api.stacks.validate.query({ id: stack.selector }))
          : { diagnostics: [] };
      const problems = [...report.problems, ...[...diagnostics, ...modules.diagnostics].map(formatDiagnostic)];
      problems.unshift(...[stack?.stale ?? [], selection.stack?.staleLayers ?? []].flat());
      return [
        stack ? `Active stack: ${stack.id}` : "No stack is active.",
        ...(problems.length ? titled("Problems", [...new Set(problems)]) : ["No problems."]),
        ...titled("Regex rules in the last request", report.ruleCounts.map(countText)),
        ...titled("Finalize rules in the last run", [...report.finalizeCounts.values()].map(countText)),
        ...titled(
          "Modules",
          modules.files.map(({ file, loaded }) => `${file} (${loaded ? "loaded" : "failed"})`),
        ),
      ].join("\n");
    },
  },
  cache: {
    description: "Show the cost, and what broke the prompt cache",
    async run({ link, host }) {
      const sessionId = host.ctx.sessionManager.getSessionId();
      await link.settled();
      return requestsText(
        await link.call((api) => api.requests.list.query({ sessionId, limit: SHOWN_REQUESTS })),
        usagesOnBranch(host),
      );
    },
  },
};
