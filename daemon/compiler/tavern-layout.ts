import { joinPieces, type RenderedItem } from "../../shared/plan.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { isBlank, separate, trimPieces } from "./pieces.ts";
import { isSlot } from "./system-prompt.ts";

type Rendered = Map<string, RenderedItem>;

/** The list's disabled history, in a stack that reads this as SillyTavern does: none is sent. */
export function isHistoryOff({ syntax, items }: Stack): boolean {
  const slots = items.filter((item) => isSlot(item, "chat-history"));
  return syntax === "sillytavern" && slots.length > 0 && !slots.some((slot) => slot.enabled);
}

/** A system item that follows a message stays where it is, as a user item. */
function keepPlaces(items: Item[], rendered: Rendered): Item[] {
  let afterMessage = false;
  return items.map((item) => {
    const isLate = item.role === "system" && (afterMessage || item.depth !== undefined);
    const speaks = item.role !== "system" && !isBlank(rendered.get(item.id)?.pieces ?? []);
    afterMessage ||= item.enabled && item.depth === undefined && (speaks || isSlot(item, "chat-history"));
    return isLate ? { ...item, role: "user" } : item;
  });
}

/** Gives each group's text to its first item, which it returns. */
function join(groups: Item[][], rendered: Rendered, finish = (pieces: RenderedItem["pieces"]) => pieces): Item[] {
  return groups.flatMap((group) => {
    const outputs = group.flatMap((item) => rendered.get(item.id) ?? []);
    const [first] = outputs;
    if (!first) return group;
    for (const { itemId } of outputs) rendered.delete(itemId);
    const pieces = separate(
      outputs.map((output) => output.pieces),
      "\n",
    );
    const quotesUser = outputs.some((output) => output.quotesUser);
    rendered.set(first.itemId, { itemId: first.itemId, pieces: finish(pieces), quotesUser });
    return group.slice(0, 1);
  });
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

/**
 * SillyTavern's ways with messages, applied ahead of the common layout: late system items keep their place, items of
 * equal depth, order and role become one message, and so do neighbours that ask to be squashed.
 */
export function arrangeAsTavern(stack: Stack, outputs: RenderedItem[]): { stack: Stack; rendered: Rendered } {
  const rendered = new Map(outputs.map((output) => [output.itemId, output]));
  if (stack.syntax !== "sillytavern") return { stack, rendered };
  const items = keepPlaces(stack.items, rendered);
  const hasText = (item: Item): boolean => joinPieces(rendered.get(item.id)?.pieces ?? []) !== "";
  const sent = items.filter((item) => item.enabled && (item.kind === "slot" || hasText(item)));

  const inChat = sent.filter((item) => item.depth !== undefined).sort(byDepth);
  const equals = Map.groupBy(inChat, ({ depth, depthOrder = 0, role }) => `${depth} ${depthOrder} ${role}`);
  const injected = join([...equals.values()], rendered, trimPieces).filter(hasText);

  // Of the in-chat items, only those at depth 0 are sure to be next to what follows the history.
  const history = sent.find((item) => isSlot(item, "chat-history"));
  const sequence = sent.flatMap((item) =>
    item === history ? [item, ...injected] : item.depth === undefined ? item : [],
  );
  const squashes = (last: Item, next: Item): boolean =>
    [last, next].every((item) => item.squash && item.kind === "block") &&
    last.role === next.role &&
    (last.depth ?? 0) === (next.depth ?? 0);
  join(runsOf(sequence, squashes), rendered);
  return { stack: { ...stack, items }, rendered };
}

export function byDepth(a: Item, b: Item): number {
  return (b.depth ?? 0) - (a.depth ?? 0) || (a.depthOrder ?? 0) - (b.depthOrder ?? 0);
}
