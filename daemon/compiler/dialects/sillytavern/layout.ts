import { joinPieces, type Piece } from "../../../../shared/plan.ts";
import type { Item } from "../../../../shared/stack-schema.ts";
import { mergeNeighbours, withoutEmptied } from "../../placed.ts";
import type { LayoutHabits, Outputs } from "../dialect.ts";
import { isBlank, separate, trimPieces } from "../../pieces.ts";
import { isSlot } from "../../items.ts";

/** A system item that follows a message stays where it is, as a user item. */
function keepPlaces(items: Item[], rendered: Outputs): Item[] {
  let afterMessage = false;
  return items.map((item) => {
    const isLate = item.role === "system" && (afterMessage || item.depth !== undefined);
    const speaks = item.role !== "system" && !isBlank(rendered.get(item.id)?.pieces ?? []);
    afterMessage ||= item.enabled && item.depth === undefined && (speaks || isSlot(item, "chat-history"));
    return isLate ? { ...item, role: "user" } : item;
  });
}

/** Gives the text of all the items to the first. */
function join(items: Item[], rendered: Outputs, finish = (pieces: Piece[]): Piece[] => pieces): void {
  const outputs = items.flatMap((item) => rendered.get(item.id) ?? []);
  const [first] = outputs;
  if (!first) return;
  for (const { itemId } of outputs) rendered.delete(itemId);
  const texts = outputs.map((output) => output.pieces);
  const quotesUser = outputs.some((output) => output.quotesUser);
  rendered.set(first.itemId, { itemId: first.itemId, pieces: finish(separate(texts, "\n")), quotesUser });
}

function runsOf(items: Item[], continues: (last: Item, next: Item) => boolean): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const last = runs.at(-1)?.at(-1);
    if (last && continues(last, item)) runs.at(-1)?.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** Lore fills a marker, which is a prompt like any other. */
function isPrompt(item: Item): boolean {
  return item.kind === "block" || isSlot(item, "lore");
}

function squashes(last: Item, next: Item): boolean {
  return last.role === next.role && [last, next].every((item) => item.squash && isPrompt(item));
}

/**
 * SillyTavern's ways with messages, applied ahead of the common layout: late system items keep their place, items of
 * equal depth, order and role become one message, and so do neighbours in the list that ask to be squashed.
 */
function arrange(listed: Item[], rendered: Outputs): Item[] {
  const items = keepPlaces(listed, rendered);
  const hasText = (item: Item): boolean => joinPieces(rendered.get(item.id)?.pieces ?? []) !== "";
  const sent = items.filter((item) => item.enabled && (!isPrompt(item) || hasText(item)));

  const inChat = sent.filter((item) => item.depth !== undefined && isPrompt(item));
  const equals = Map.groupBy(inChat, ({ depth, depthOrder = 0, role }) => `${depth} ${depthOrder} ${role}`);
  for (const group of equals.values()) join(group, rendered, trimPieces);

  const relative = sent.filter((item) => item.depth === undefined);
  for (const run of runsOf(relative, squashes)) join(run, rendered);
  return items;
}

export const TAVERN_HABITS: LayoutHabits = {
  hoistsSystemItems: false,
  fallsBackOnPi: false,
  historyCanBeOff: true,
  systemText: (pieces) => (isBlank(pieces) ? [] : pieces),
  beforeLayout: arrange,
  // Presets use regex scripts to hide whole messages. Which items are neighbours at a depth shows only once they are placed.
  afterLayout: (messages) => mergeNeighbours(withoutEmptied(messages), "\n", (a, b) => squashes(a.item, b.item)),
};
