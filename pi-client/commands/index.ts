import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { errorCode } from "../../daemon/client/index.ts";
import { errorText } from "../../shared/errors.ts";
import { Queue } from "../../shared/queue.ts";
import { PROFILE_PREFIX, profileSelector } from "../../shared/selector.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { printable, quote, table } from "../../shared/text.ts";
import { COMMAND_DESCRIPTION, LEND_CONTEXT } from "../request/snapshots.ts";
import type { CommandParts, Subcommand, Subcommands } from "./command.ts";
import { INSPECT_COMMANDS } from "./inspect.ts";
import { MANAGE_COMMANDS } from "./manage.ts";
import { PAYLOAD_COMMANDS } from "./payload.ts";
import { PROFILE_COMMANDS } from "./profile.ts";
import { SECRETS_COMMANDS } from "./secrets.ts";
import { STORY_COMMANDS, swipe } from "./story.ts";
import { cycle, pick, SWITCH_COMMANDS, use } from "./switch.ts";
import { splitWords } from "./words.ts";

const COMPLETION_MS = 500;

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

/** `otherwise` gets a first word that is no subcommand. It returns nothing if it cannot use that either. */
function dispatcher(
  command: string,
  subcommands: Subcommands,
  bare: Subcommand["run"],
  otherwise?: (parts: CommandParts, text: string) => Promise<string | undefined>,
): Subcommand["run"] {
  return async (parts, [name, ...words], invocation) => {
    if (name === undefined) return bare(parts, words, invocation);
    if (name === "help") return help(command, subcommands);
    const subcommand = subcommandNamed(subcommands, name);
    if (subcommand)
      return subcommand.run(parts, words, { ...invocation, text: invocation.text.replace(/^\S+\s*/, "") });
    const answer = await otherwise?.(parts, [name, ...words].join(" "));
    if (answer !== undefined) return answer;
    const hint = didYouMean(name, [...Object.keys(subcommands), ...(otherwise ? await stackIds(parts) : [])]);
    throw new Error(
      `${quote(name)} is not a command${otherwise ? " or a stack" : ""}.${hint}\n${help(command, subcommands)}`,
    );
  };
}

async function useIfStack(parts: CommandParts, name: string): Promise<string | undefined> {
  for (const selector of [name, profileSelector(name)]) {
    try {
      return await use(parts, selector);
    } catch (error) {
      if (errorCode(error) !== "NOT_FOUND") throw error;
    }
  }
  return undefined;
}

async function stackIds(parts: CommandParts | undefined): Promise<string[]> {
  if (!parts?.link.isAttached) return [];
  const listing = parts.link.call((api) => api.stacks.list.query(), { signal: AbortSignal.timeout(COMPLETION_MS) });
  const stacks = await listing.catch(() => []);
  // A bare id means the first stack that has it.
  return stacks.map(({ id, selector }, index) => (stacks.findIndex((s) => s.id === id) === index ? id : selector));
}

async function profileIds(parts: CommandParts | undefined): Promise<string[]> {
  return (await stackIds(parts)).flatMap((id) => (id.includes(PROFILE_PREFIX) ? id.replace(PROFILE_PREFIX, "") : []));
}

/** Pi replaces the whole argument text with the value that is chosen. */
async function complete(
  subcommands: Subcommands,
  text: string,
  ids: () => Promise<string[]>,
): Promise<AutocompleteItem[] | null> {
  const start = text.lastIndexOf(" ") + 1;
  const subcommand = subcommandNamed(subcommands, text.split(" ")[0] ?? "");
  const labels = start
    ? [...(subcommand?.takesStack ? await ids() : []), ...(subcommand?.completions ?? [])]
    : [...Object.keys(subcommands), ...(text && subcommands.use === SWITCH_COMMANDS.use ? await ids() : [])];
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

async function answer({ output }: CommandParts, run: () => Promise<string> | string): Promise<void> {
  try {
    const text = await run();
    if (text) await output.show(text);
  } catch (error) {
    output.fail(errorText(error));
  }
}

export function registerCommands(
  pi: ExtensionAPI,
  sessionOf: (ctx: ExtensionContext) => CommandParts,
  currentSession: () => CommandParts | undefined,
): void {
  const register = (
    name: string,
    description: string,
    run: Subcommand["run"],
    subcommands: Subcommands = {},
    ids = stackIds,
  ): void =>
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: (text) => complete(subcommands, text, () => ids(currentSession())),
      async handler(text: string, ctx: ExtensionCommandContext) {
        const parts = sessionOf(ctx);
        parts.snapshots.lend(ctx);
        if (text !== LEND_CONTEXT) await answer(parts, () => run(parts, splitWords(text), { text: text.trim(), ctx }));
      },
    });

  const arm: Subcommand["run"] = (parts, words) => PAYLOAD_COMMANDS.next.run(parts, words);
  const payload = dispatcher("payload", PAYLOAD_COMMANDS, arm);
  const presetCommands: Subcommands = {
    ...INSPECT_COMMANDS,
    ...SECRETS_COMMANDS,
    ...SWITCH_COMMANDS,
    ...STORY_COMMANDS,
    ...MANAGE_COMMANDS,
    payload: {
      usage: "…",
      description: "The same as /payload",
      completions: Object.keys(PAYLOAD_COMMANDS),
      run: payload,
    },
  };
  for (const name of ["preset", "forge"]) {
    register(name, COMMAND_DESCRIPTION, dispatcher(name, presetCommands, pick, useIfStack), presetCommands);
  }
  const profile = dispatcher("profile", PROFILE_COMMANDS, (parts) => PROFILE_COMMANDS.list.run(parts));
  register("profile", "Agent profiles: a model, a thinking level and a stack", profile, PROFILE_COMMANDS, profileIds);
  register("payload", "Capture a provider payload", payload, PAYLOAD_COMMANDS);
  register("intercept", "Show the next provider payload", arm);
  register("swipe", "Ask for the last reply again, on a new branch", swipe);

  const presses = new Queue();
  pi.registerShortcut("alt+s", {
    description: "Switch to the next prompt stack",
    // Each press goes on from where the one before ended.
    handler: (ctx) => presses.run(() => answer(sessionOf(ctx), () => cycle(sessionOf(ctx)))),
  });
}
