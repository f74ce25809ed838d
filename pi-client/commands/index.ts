import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { errorText } from "../../shared/errors.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { printable, quote, table } from "../../shared/text.ts";
import { COMMAND_DESCRIPTION, LEND_CONTEXT } from "../request/snapshots.ts";
import type { CommandParts, Subcommand, Subcommands } from "./command.ts";
import { INSPECT_COMMANDS } from "./inspect.ts";
import { MANAGE_COMMANDS, pick } from "./manage.ts";
import { PAYLOAD_COMMANDS } from "./payload.ts";
import { SECRETS_COMMANDS } from "./secrets.ts";
import { splitWords } from "./words.ts";

const COMPLETION_MS = 500;
const PRESET_COMMANDS = { ...INSPECT_COMMANDS, ...SECRETS_COMMANDS, ...MANAGE_COMMANDS };

function help(command: string, subcommands: Subcommands): string {
  const row = ([name, { usage = "", description }]: [string, Subcommand]): string[] => [
    `/${command} ${name} ${usage.length > 20 ? "…" : usage}`,
    description,
  ];
  return table(Object.entries(subcommands).map(row));
}

function subcommandNamed(subcommands: Subcommands, name: string): Subcommand | undefined {
  return Object.entries(subcommands).find(([key, { aliases }]) => key === name || aliases?.includes(name))?.[1];
}

function dispatcher(command: string, subcommands: Subcommands, bare: Subcommand["run"]): Subcommand["run"] {
  return (parts, [name, ...words]) => {
    if (name === undefined) return bare(parts, words);
    if (name === "help") return help(command, subcommands);
    const subcommand = subcommandNamed(subcommands, name);
    if (subcommand) return subcommand.run(parts, words);
    const hint = didYouMean(name, Object.keys(subcommands));
    throw new Error(`${quote(name)} is not a command.${hint}\n${help(command, subcommands)}`);
  };
}

async function stackIds(parts: CommandParts | undefined): Promise<string[]> {
  if (!parts?.link.isAttached) return [];
  const listing = parts.link.call((api) => api.stacks.list.query(), { signal: AbortSignal.timeout(COMPLETION_MS) });
  const stacks = await listing.catch(() => []);
  // A bare id means the first stack that has it.
  return stacks.map(({ id, selector }, index) => (stacks.findIndex((s) => s.id === id) === index ? id : selector));
}

/** Pi replaces the whole argument text with the value that is chosen. */
async function complete(
  subcommands: Subcommands,
  text: string,
  parts?: CommandParts,
): Promise<AutocompleteItem[] | null> {
  const start = text.lastIndexOf(" ") + 1;
  const subcommand = subcommandNamed(subcommands, text.split(" ")[0] ?? "");
  const labels = start
    ? [...(subcommand?.takesStack ? await stackIds(parts) : []), ...(subcommand?.completions ?? [])]
    : Object.keys(subcommands);
  const items = labels
    .map(printable)
    .filter((label) => label.startsWith(text.slice(start)) && label !== text.slice(start))
    .map((label) => ({
      label,
      value: text.slice(0, start) + label,
      description: start ? undefined : subcommands[label]?.description,
    }));
  return items.length ? items : null;
}

export function registerCommands(
  pi: ExtensionAPI,
  sessionOf: (ctx: ExtensionContext) => CommandParts,
  currentSession: () => CommandParts | undefined,
): void {
  const register = (name: string, description: string, run: Subcommand["run"], subcommands: Subcommands): void =>
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: (text) => complete(subcommands, text, currentSession()),
      async handler(text: string, ctx: ExtensionCommandContext) {
        const parts = sessionOf(ctx);
        parts.snapshots.lend(ctx);
        if (text === LEND_CONTEXT) return;
        try {
          const answer = await run(parts, splitWords(text));
          if (answer) await parts.output.show(answer);
        } catch (error) {
          parts.output.fail(errorText(error));
        }
      },
    });

  for (const name of ["preset", "forge"]) {
    register(name, COMMAND_DESCRIPTION, dispatcher(name, PRESET_COMMANDS, pick), PRESET_COMMANDS);
  }
  const arm: Subcommand["run"] = (parts, words) => PAYLOAD_COMMANDS.next.run(parts, words);
  register("payload", "Capture a provider payload", dispatcher("payload", PAYLOAD_COMMANDS, arm), PAYLOAD_COMMANDS);
  register("intercept", "Show the next provider payload", arm, {});
}
