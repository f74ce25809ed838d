/** The commands for agent profiles. A profile is a stack, so these only put the stack commands in its words. */
import { ForgeError } from "../../shared/errors.ts";
import type { ModelChoice } from "../../shared/pi-protocol.ts";
import { NO_STACK, ownStack, parseSelector, PROFILE_PREFIX, profileSelector } from "../../shared/selector.ts";
import { stacksText } from "../../shared/stack-text.ts";
import { table } from "../../shared/text.ts";
import type { CommandParts, Subcommands } from "./command.ts";
import { validate } from "./inspect.ts";
import { MANAGE_COMMANDS } from "./manage.ts";
import { use } from "./switch.ts";

const NO_PROFILES = "There are no profiles. /profile save ID writes one.";
const NOT_ACTIVE = "No profile is active.";

type Listed = Parameters<typeof stacksText>[0][number] & { selector: string; extends?: string[] };

async function profiles({ link }: CommandParts): Promise<Listed[]> {
  return (await link.call((api) => api.stacks.list.query())).filter(({ id }) => id.startsWith(PROFILE_PREFIX));
}

function named([word]: string[]): string {
  if (!word) throw new ForgeError("BAD_REQUEST", "Name a profile. /profile list shows them.");
  return profileSelector(word);
}

/** The stack that a profile goes on top of. Any other selector stands for itself. */
async function stackUnder({ link }: CommandParts, selector = NO_STACK): Promise<string> {
  if (!parseSelector(selector).id.startsWith(PROFILE_PREFIX)) return selector;
  const { parents } = await link.call((api) => api.parts.resolved.query({ id: selector }));
  return parents.at(-1)?.selector ?? NO_STACK;
}

export const PROFILE_COMMANDS = {
  list: {
    description: "Show the profiles",
    run: async (parts) => stacksText(await profiles(parts), parts.selection.stack?.selector) || NO_PROFILES,
  },
  use: {
    usage: "ID",
    description: "Activate a profile",
    takesStack: true,
    run: (parts, words) => use(parts, named(words)),
  },
  save: {
    usage: "ID [--overwrite]",
    description: "Write the present model, thinking level and stack as a profile",
    async run(parts, words) {
      const { link, host, selection } = parts;
      const [selector] = words.filter((word) => word !== "--overwrite");
      const { provider, id } = host.ctx.model ?? {};
      if (!selector) throw new ForgeError("BAD_REQUEST", "Use /profile save ID [--overwrite].");
      if (!provider || !id) throw new ForgeError("BAD_REQUEST", "This Pi has no model. /model chooses one.");
      const stack = await stackUnder(parts, (await selection.resolve())?.selector);
      const profile = { selector, stack, model: { provider, id }, thinkingLevel: host.pi.getThinkingLevel() };
      const overwrite = words.includes("--overwrite");
      return `Wrote ${await link.call((api) => api.pi.saveProfile.mutate({ ...profile, overwrite }))}`;
    },
  },
  preview: {
    usage: "ID",
    description: "Compare a profile with what Pi has now",
    takesStack: true,
    async run(parts, words) {
      const { link, models, selection, host } = parts;
      const id = named(words);
      const { tools } = await link.call((api) => api.preview.query({ id }));
      const stack = (await link.call((api) => api.parts.resolved.query({ id }))).stack as ModelChoice | undefined;
      const { refusal = "" } = models.under(stack, { isChosen: true });
      const rows = [
        ["", "now", "profile"],
        ["model", models.current.model ?? "none", stack?.model ?? ""],
        ["thinking", models.current.thinkingLevel ?? "", stack?.thinkingLevel ?? ""],
        ["stack", await stackUnder(parts, selection.stack?.selector), await stackUnder(parts, id)],
        ["tools", host.pi.getActiveTools().join(", "), tools.join(", ")],
      ];
      return `${table(rows)}\n${refusal}`.trimEnd();
    },
  },
  status: {
    description: "Show the active profile, and what has been changed since",
    async run({ selection, models }) {
      const stack = ownStack(await selection.resolve());
      if (!stack?.id.startsWith(PROFILE_PREFIX)) return NOT_ACTIVE;
      const row = (label: string, field: "model" | "thinkingLevel"): string =>
        `${label}: ${models.current[field]}${models.current[field] === stack[field] ? "" : ` (the profile has ${stack[field]})`}`;
      const stale = stack.stale ? [`Its last good version is in force: ${stack.stale}`] : [];
      return [
        `Active profile: ${stack.id.slice(PROFILE_PREFIX.length)}`,
        ...stale,
        row("Model", "model"),
        row("Thinking", "thinkingLevel"),
      ].join("\n");
    },
  },
  validate: {
    usage: "[ID]",
    description: "Check one profile, or all",
    takesStack: true,
    async run(parts, words) {
      const ids = words.length ? [named(words)] : (await profiles(parts)).map(({ selector }) => selector);
      return ids.length ? validate(parts, ids) : NO_PROFILES;
    },
  },
  reload: MANAGE_COMMANDS.reload,
  forget: {
    description: "Leave the profile, and keep its model, level and stack",
    async run(parts) {
      const stack = await parts.selection.resolve();
      if (!stack?.id.startsWith(PROFILE_PREFIX)) return NOT_ACTIVE;
      const under = await stackUnder(parts, stack.selector);
      const held = parts.branch.model;
      if (held) parts.branch.holdModel({ ...held, before: held.applied });
      return use(parts, under);
    },
  },
} satisfies Subcommands;
