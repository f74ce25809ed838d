import type { Item, Stack } from "../../shared/stack-schema.ts";

export function isSlot(item: Item, name: string): boolean {
  return item.kind === "slot" && item.slot === name;
}

/** The chat-history slots that expand. */
export function historySlots(stack: Stack): Item[] {
  const slots = stack.items.filter((item) => item.enabled && isSlot(item, "chat-history"));
  return stack.context?.allowDuplicateChatHistory ? slots : slots.slice(0, 1);
}
