import { parseArgs } from "node:util";
import { importInput } from "../../daemon/client/index.ts";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { EDITOR_ACTIONS, editorText } from "../../shared/editor.ts";
import { ForgeError } from "../../shared/errors.ts";
import { countOf, table } from "../../shared/text.ts";
import type { Subcommands } from "./command.ts";

const FLAG = { type: "boolean" } as const;
const TEXT = { type: "string" } as const;
const IMPORT_OPTIONS = {
  id: TEXT,
  "character-id": TEXT,
  set: { ...TEXT, multiple: true },
  card: TEXT,
  extends: TEXT,
  "keep-tools": { type: "boolean" },
  into: TEXT,
  "dry-run": FLAG,
  overwrite: FLAG,
} as const;

/** The commands that change something. */
export const MANAGE_COMMANDS = {
  init: {
    usage: "[EXAMPLE [ID]]",
    description: "Write the mirror of Pi's prompt as default.json, or another example",
    async run({ link, selection }, [example, newId]) {
      const { id, selector, file } = await link.call((api) => api.stacks.init.mutate({ example, id: newId }));
      const isActive = (await selection.resolve().catch(() => undefined))?.selector === selector;
      return `Wrote ${file}\n${isActive ? "It is active. /preset ui opens the editor." : `/preset use ${id} activates it.`}`;
    },
  },
  ui: {
    usage: "[stop|restart]",
    description: "Open, stop or restart the editor",
    completions: ["stop", "restart"],
    async run({ link }, [word = "open"]) {
      const action = EDITOR_ACTIONS.find((known) => known === word);
      if (!action) throw new ForgeError("BAD_REQUEST", "Use /preset ui [stop|restart].");
      return link.call(async (api) => editorText(await api.editor[action].mutate()));
    },
  },
  import: {
    aliases: ["import-silly"],
    usage:
      "PATH [--id ID] [--character-id N] [--set NAME=VALUE] [--card PATH] [--extends ID] [--keep-tools] [--into ID] [--dry-run] [--overwrite]",
    description: "Import SillyTavern's files, or other tools' agents and rules",
    completions: Object.keys(IMPORT_OPTIONS).map((name) => `--${name}`),
    async run({ link, host }, args) {
      const { values, positionals } = parseArgs({ args, options: IMPORT_OPTIONS, allowPositionals: true });
      if (!positionals.length) throw new ForgeError("BAD_REQUEST", `Use /preset import ${this.usage}.`);
      const options = {
        ...values,
        characterId: values["character-id"],
        keepTools: values["keep-tools"],
        dryRun: values["dry-run"],
      };
      // Pi's file picker puts an @ before a path.
      const input = importInput(host.ctx.cwd, positionals.join(" ").replace(/^@/, ""), options);
      return (await link.call((api) => api.stacks.import.mutate(input))).summary;
    },
  },
  reload: {
    description: "Load the modules again, and read every stack afresh",
    async run(parts) {
      const { link, selection } = parts;
      if ((await link.call((api) => api.catalog.query())).awaitingConsent.length) await selection.askConsent();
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
} satisfies Subcommands;
