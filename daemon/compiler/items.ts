import type { Finding } from "../../shared/diagnostics.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";

export function isSlot(item: Item, name: string): boolean {
  return item.kind === "slot" && item.slot === name;
}

/** Its copies stay in the conversation. */
export function isKept({ keep, when }: Item): boolean {
  return keep === true || when !== undefined;
}

/** The chat-history slots that expand. */
export function historySlots(stack: Stack): Item[] {
  const slots = stack.items.filter((item) => item.enabled && isSlot(item, "chat-history"));
  return stack.context?.allowDuplicateChatHistory ? slots : slots.slice(0, 1);
}

/** An error that costs a request: any, unless its item is optional. */
export function stopsRequest(stack: Stack, { level, path: [root, index] }: Finding): boolean {
  return level === "error" && !(root === "items" && stack.items[Number(index)]?.optional);
}
