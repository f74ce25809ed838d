import { ownValue } from "../../shared/json.ts";
import { isGreeting, type KeptMessage } from "../../shared/kept.ts";
import type { RenderedItem } from "../../shared/plan.ts";
import { staticValues } from "../../shared/render-context.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { shorten } from "../../shared/text.ts";

const FIRST_WORDS_CHARS = 70;

type Greeting = Item & Pick<KeptMessage, "role">;

export function isGreetingItem(item: Item): item is Greeting {
  return item.greeting === true && item.role !== undefined && item.role !== "system";
}

/** What the user can pick from, enabled or not. */
export function greetingItems({ items }: Stack): Greeting[] {
  return items.filter(isGreetingItem);
}

/** For a list to pick from. An item may only name the value that holds its text. */
export function firstWordsOf(stack: Stack, { content = "" }: Item): string {
  const named = ownValue(staticValues(stack), /^\{\{(\w+)\}\}$/.exec(content)?.[1] ?? "");
  return shorten((typeof named === "string" ? named : content).replace(/\s+/g, " "), FIRST_WORDS_CHARS);
}

/** The items that open this conversation, each with its copy if its macros have run. */
export function greetingOf(stack: Stack, kept: KeptMessage[]): { item: Greeting; copy?: KeptMessage }[] {
  const copies = kept.filter(isGreeting);
  const all = greetingItems(stack).map((item) => ({ item, copy: copies.findLast(({ itemId }) => itemId === item.id) }));
  const picked = pickedIn(stack, kept);
  return all.filter(({ item }) => (picked ? item === picked : item.enabled));
}

/** The greeting that the user has chosen last, in place of the enabled ones. */
export function pickedIn(stack: Stack, kept: KeptMessage[]): Greeting | undefined {
  const { itemId } = kept.findLast(({ picked }) => picked) ?? {};
  return greetingItems(stack).find(({ id }) => id === itemId);
}

/** The copies as a turn's output. A disabled item that was picked is enabled for the turn. */
export function greetingOutputs(stack: Stack, copies: KeptMessage[]): { outputs: RenderedItem[]; added: Item[] } {
  const disabled = greetingItems(stack).filter(({ enabled }) => !enabled);
  return {
    outputs: copies.map(({ itemId, text }) => ({ itemId, pieces: [{ text, itemId }] })),
    added: disabled.flatMap((item) =>
      copies.some(({ itemId }) => itemId === item.id) ? { ...item, enabled: true } : [],
    ),
  };
}
