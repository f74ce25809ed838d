import { errorCode } from "../../daemon/client/index.ts";
import { countLevel } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { NO_STACK, NOTHING, ownStack } from "../../shared/selector.ts";
import { stacksText } from "../../shared/stack-text.ts";
import { countOf, printable } from "../../shared/text.ts";
import { switchCost } from "../request/bill.ts";
import type { CommandParts, Subcommands } from "./command.ts";
import { noStacks } from "./inspect.ts";

export async function use({ selection, models, turns, link, host }: CommandParts, selector: string): Promise<string> {
  const before = selection.stack?.selector;
  const had = models.text;
  const stack = await selection.use(selector);
  const model = models.text === had ? "" : ` ${models.text}.`;
  const cost = stack?.selector === before ? "" : switchCost(host);
  const when = turns.isRunning ? " from the next turn on" : "";
  if (selector === NOTHING) return `No stack or layer is active${when}.${model}${cost}`;
  const layers = stack?.layers.length ? ` Layers: ${stack.layers.join(", ")}.` : "";
  if (!stack || !ownStack(stack)) return `No stack is active${when}.${layers}${model}${cost}`;
  const { diagnostics } = await link.call((api) => api.stacks.validate.query({ id: stack.selector }));
  const errors = countLevel(diagnostics, "error");
  const caveat = errors ? ` It has ${countOf(errors, "error")}: see /preset validate.` : "";
  return `Stack "${stack.id}" is active${when}.${layers}${model}${caveat}${cost}`;
}

/** Lets the user choose from a list, where there is a user interface. */
export async function pick(parts: CommandParts): Promise<string> {
  const { link, selection, host } = parts;
  const stacks = await link.call((api) => api.stacks.list.query());
  const list = stacksText(stacks, selection.stack?.selector);
  if (!list || !host.ctx.hasUI) return list || noStacks(parts);
  const rows = [...printable(list).split("\n"), `${ownStack(selection.stack) ? " " : "*"} ${NO_STACK}`];
  const picked = await host.ctx.ui.select("Use which prompt stack?", rows);
  return picked === undefined ? "" : use(parts, stacks[rows.indexOf(picked)]?.selector ?? NO_STACK);
}

/** Goes on to the cycle's next stack, past any that is refused. */
export async function cycle(parts: CommandParts): Promise<string> {
  const { link, selection, output } = parts;
  const selectors = await link.call((api) => api.pi.cycle.query());
  const present = selectors.indexOf(selection.stack?.selector ?? NO_STACK);
  const others = [...selectors.slice(present + 1), ...selectors.slice(0, Math.max(present, 0))];
  for (const selector of others) {
    try {
      return await use(parts, selector);
    } catch (error) {
      output.warn(errorText(error));
    }
  }
  return selectors.length ? "There is no other stack to switch to." : noStacks(parts);
}

/** Later versions of the in-process pi-forge spell "none" as "disable". A stack of that name comes first. */
function useNamed(parts: CommandParts, selector: string): Promise<string> {
  return use(parts, selector).catch((error: unknown) => {
    if (selector === "disable" && errorCode(error) === "NOT_FOUND") return use(parts, NO_STACK);
    throw error;
  });
}

export const SWITCH_COMMANDS: Subcommands = {
  use: {
    usage: "ID|none",
    description: "Activate a stack for this branch, or none. /preset ID is short for it",
    takesStack: true,
    completions: [NO_STACK],
    run: (parts, words) => (words.length ? useNamed(parts, words.join(" ")) : pick(parts)),
  },
  off: {
    usage: "[--all]",
    description: "The same as use none. With --all, the layers go too",
    completions: ["--all"],
    run: (parts, words) => use(parts, words.includes("--all") ? NOTHING : NO_STACK),
  },
  next: { description: "Switch to the next stack of the cycle, as Alt+S does", run: cycle },
};
