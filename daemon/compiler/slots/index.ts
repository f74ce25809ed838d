import { withDefaults } from "../../../shared/render-context.ts";
import { toMacroText } from "../../../shared/render-helpers.ts";
import { SLOT_OPTIONS } from "../../../shared/slot-options.ts";
import { loreSlot } from "../lore/slot.ts";
import type { Slot, TurnState } from "../turn-state.ts";
import { piDocsSlot, projectContextSlot, skillsSlot } from "./resources.ts";
import { type BuiltIn, lines } from "./slot.ts";
import { toolGuidelinesSlot, toolsSlot } from "./tools.ts";
import { variablesSlot } from "./variables.ts";

function date({ includeTime }: Record<string, unknown>, { runtime }: TurnState): string {
  return lines(
    `Current date: ${toMacroText(runtime.date)}`,
    includeTime ? `Current time: ${toMacroText(runtime.time)}` : [],
  );
}

function cwd(_options: unknown, { facts, helpers }: TurnState): string {
  return `Current working directory: ${helpers.normalizePath(facts.cwd)}`;
}

const builtIns: BuiltIn[] = [
  { name: "chat-history", description: "The conversation." },
  { name: "pi-section", description: "A section of Pi's own prompt, as Pi wrote it." },
  toolsSlot,
  toolGuidelinesSlot,
  skillsSlot,
  projectContextSlot,
  variablesSlot,
  piDocsSlot,
  { name: "date", description: "Today's date.", text: date },
  { name: "cwd", description: "The working directory.", text: cwd },
  {
    name: "date-cwd",
    description: "The date and the working directory.",
    text: (options, state) => lines(date(options, state), cwd(options, state)),
  },
  {
    name: "active-model",
    description: "The model in use.",
    text: (_options, { runtime }) => `Current model: ${toMacroText(runtime.activeModel) || "(none)"}`,
  },
  {
    name: "append-system-prompt",
    description: "The text of --append-system-prompt and APPEND_SYSTEM.md.",
    text: (_options, { facts }) => facts.appendSystemPrompt,
  },
];

const textSlots: Slot[] = builtIns.map(({ name, description, text }) => {
  const options = SLOT_OPTIONS[name];
  return { name, description, options, render: text && ((item, state) => text(withDefaults(options, item), state)) };
});

export const BUILT_IN_SLOTS = [...textSlots, loreSlot];
