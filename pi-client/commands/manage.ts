import { parseArgs } from "node:util";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { NO_STACK } from "../../shared/selector.ts";
import { stacksText } from "../../shared/stack-text.ts";
import { countOf, printable, table } from "../../shared/text.ts";
import { askConsent } from "../consent.ts";
import type { Session } from "../session.ts";
import type { Subcommands } from "./command.ts";
import { noStacks } from "./inspect.ts";

const FLAG = { type: "boolean" } as const;

async function use({ selection, turns }: Session, selector: string): Promise<string> {
  const stack = await selection.use(selector);
  const when = turns.isRunning ? " from the next turn on" : "";
  return stack ? `Stack "${stack.id}" is active${when}.` : `No stack is active${when}.`;
}

/** Lets the user choose from a list, where there is a user interface. */
export async function pick(session: Session): Promise<string> {
  const { link, selection, host } = session;
  const stacks = await link.call((api) => api.stacks.list.query());
  const list = stacksText(stacks, selection.stack?.selector);
  if (!list || !host.ctx.hasUI) return list || noStacks(session);
  const rows = [...printable(list).split("\n"), `${selection.stack ? " " : "*"} ${NO_STACK}`];
  const picked = await host.ctx.ui.select("Use which prompt stack?", rows);
  return picked === undefined ? "" : use(session, stacks[rows.indexOf(picked)]?.selector ?? NO_STACK);
}

/** The commands that change something. */
export const MANAGE_COMMANDS: Subcommands = {
  use: {
    usage: "ID|none",
    description: "Activate a stack for this branch, or none",
    takesStack: true,
    completions: [NO_STACK],
    run: (session, words) => (words.length ? use(session, words.join(" ")) : pick(session)),
  },
  off: { description: "The same as use none", run: (session) => use(session, NO_STACK) },
  init: {
    usage: "[EXAMPLE]",
    description: "Write the mirror of Pi's prompt as default.json, or another example",
    async run({ link, selection }, [example]) {
      const { id, selector, file } = await link.call((api) => api.stacks.init.mutate({ example }));
      const isActive = (await selection.resolve().catch(() => undefined))?.selector === selector;
      return `Wrote ${file}\n${isActive ? "It is active. /preset ui opens the editor." : `/preset use ${id} activates it.`}`;
    },
  },
  ui: {
    usage: "[stop|restart]",
    description: "Open, stop or restart the editor",
    completions: ["stop", "restart"],
    async run({ link }, [action = "open"]) {
      if (action === "stop") {
        const { wasOpen } = await link.call((api) => api.editor.stop.mutate());
        return wasOpen ? "The editor is stopped." : "The editor was not open.";
      }
      if (action !== "open" && action !== "restart")
        throw new ForgeError("BAD_REQUEST", "Use /preset ui [stop|restart].");
      const { url, warning } = await link.call((api) => api.editor[action].mutate());
      return [warning, `The editor is at ${url}`].filter(Boolean).join("\n");
    },
  },
  reload: {
    description: "Read the stacks and modules again",
    async run(session) {
      const { link, selection } = session;
      if ((await link.call((api) => api.catalog.query())).awaitingConsent.length) await askConsent(session);
      const { files, diagnostics } = await link.call((api) => api.modules.reload.mutate());
      await link.call((api) => selection.refresh(api));
      const stacks = await link.call((api) => api.stacks.list.query());
      const loaded = files.filter((file) => file.loaded).length;
      const summary = `Read ${countOf(stacks.length, "stack")} and loaded ${countOf(loaded, "module")}.`;
      return [summary, ...diagnostics.map(formatDiagnostic)].join("\n");
    },
  },
  "migrate-stacks": {
    usage: "[--dry-run] [--overwrite] [--delete-legacy]",
    description: "Copy .pi/prompt-stacks into .pi/forge/prompt-stacks",
    completions: ["--dry-run", "--overwrite", "--delete-legacy"],
    async run({ link }, args) {
      const { values } = parseArgs({ args, options: { "dry-run": FLAG, overwrite: FLAG, "delete-legacy": FLAG } });
      const { "dry-run": dryRun, overwrite, "delete-legacy": deleteLegacy } = values;
      const migrations = await link.call((api) => api.stacks.migrate.mutate({ dryRun, overwrite, deleteLegacy }));
      if (!migrations.length) return "There are no stacks in .pi/prompt-stacks.";
      const rows = migrations.map(({ file, outcome, legacyDeleted }) => [
        file,
        outcome === "skipped" ? "skipped: a different file has its name (--overwrite replaces it)" : outcome,
        legacyDeleted ? "legacy file deleted" : "",
      ]);
      return (dryRun ? "Dry run, so nothing is written:\n" : "") + table(rows);
    },
  },
};
