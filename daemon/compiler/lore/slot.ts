import type { LoreEntry } from "../../../shared/lorebook.ts";
import { joinPieces } from "../../../shared/plan.ts";
import { withDefaults } from "../../../shared/render-context.ts";
import { toMacroText } from "../../../shared/render-helpers.ts";
import { SLOT_OPTIONS } from "../../../shared/slot-options.ts";
import type { Item } from "../../../shared/stack-schema.ts";
import { exampleBlocks, exampleMessages, speakersOf } from "../dialects/sillytavern/character.ts";
import { sillyTavern } from "../dialects/sillytavern/dialect.ts";
import { Evaluator } from "../template/evaluator.ts";
import type { Slot, TurnState } from "../turn-state.ts";
import type { Work } from "../work.ts";

const IN_THE_LIST = ["before", "after", "before-examples", "after-examples"] as const;

/** Each is wrapped on its own. */
function blocksAt(position: LoreEntry["position"] | "all", outlet: string, { lore, stack }: TurnState): string[] {
  if (position === "outlet") return [lore.outlet(outlet)];
  if (position === "all") return [IN_THE_LIST.flatMap((each) => lore.take(each)).join("\n")];
  if (!position.endsWith("examples")) return [lore.take(position).join("\n")];
  const names = speakersOf(stack);
  return lore
    .take(position)
    .flatMap((text) => exampleBlocks(text.replaceAll("\r", "")))
    .map((block) => exampleMessages(block, names).map(({ speaker, text }) => `${names[speaker]}: ${text}`))
    .map((messages) => messages.join("\n\n"));
}

function* render(item: Item, state: TurnState): Work<string> {
  const { position, outlet = "", wrapper } = withDefaults(SLOT_OPTIONS.lore, item);
  const blocks = blocksAt(position as LoreEntry["position"], toMacroText(outlet), state).filter(Boolean);
  if (!blocks.length) return "";
  const nodes = sillyTavern.parse(toMacroText(wrapper ?? "").trim() ? toMacroText(wrapper) : "{0}", []);
  const around = joinPieces(yield* new Evaluator(sillyTavern, state).render(nodes)).split("{0}");
  return blocks.map((block) => around.join(block)).join("\n\n");
}

export const loreSlot: Slot = {
  name: "lore",
  description: "The lorebook entries that the conversation calls up.",
  options: SLOT_OPTIONS.lore,
  render,
};
