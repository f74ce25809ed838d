import type { HistoryMessage } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { RenderedItem } from "../../shared/plan.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { positionAtDepth, selectHistory, viewsOf } from "./history.ts";
import { isBlank } from "./pieces.ts";
import type { RuleRunner } from "./regex/runner.ts";
import { outgoingRules } from "./regex/selection.ts";
import { lastUserIndex } from "./render.ts";
import { historySlots, isSlot } from "./items.ts";
import { piSectionPieces } from "./system-prompt.ts";
import { dialectOf } from "./dialects/index.ts";
import type { AuthoredMessage, PlacedMessage } from "./placed.ts";

/** Puts the stack's messages and the history in their order, with the history rules applied. */
export function arrangeMessages(
  stack: Stack,
  facts: Facts,
  rendered: Map<string, RenderedItem>,
  conversation: HistoryMessage[],
  runner: RuleRunner,
): { messages: PlacedMessage[]; findings: Finding[] } {
  const historyRules = outgoingRules(stack, "history");
  const slots = historySlots(stack);
  let stretch = 0;

  function authored(item: Item): AuthoredMessage[] {
    if (!item.enabled || !item.role || item.role === "system") return [];
    const output = rendered.get(item.id);
    const pieces = isSlot(item, "pi-section") ? piSectionPieces(item, stack, facts) : (output?.pieces ?? []);
    return isBlank(pieces) ? [] : [{ item, role: item.role, pieces, quotesUser: output?.quotesUser ?? false, stretch }];
  }

  function history(slot?: Item): PlacedMessage[] {
    stretch++;
    const inside = slot === slots[0] ? stack.items.filter(isInHistory).flatMap(authored) : [];
    stretch++;
    const greetings = inside.filter(({ item }) => item.greeting);
    const injected = inside.filter(({ item }) => !item.greeting);
    const chat = [...greetings, ...selectHistory(viewsOf(conversation, { itemId: slot?.id }), slot?.options ?? {})];
    runner.run(historyRules, { messages: chat });
    return insertAtDepths(chat, injected);
  }

  const runs = stack.items.map((item) => {
    if (slots.includes(item)) return history(item);
    return isInHistory(item) ? [] : authored(item);
  });
  const isOff = dialectOf(stack).historyCanBeOff && stack.items.some((item) => isSlot(item, "chat-history"));
  if (!slots.length && !isOff) runs.push(history());
  const messages: PlacedMessage[] = [];
  // Several times as fast as flat(), which shows in a long history.
  for (const run of runs) for (const message of run) messages.push(message);

  const index = lastUserIndex(conversation);
  if (deliverUserMessage(messages, index, conversation[index])) return { messages, findings: [] };
  const restored = viewsOf(conversation, { from: index }).slice(0, 1);
  runner.run(historyRules, { messages: restored });
  // A closing assistant message is a prefill, and stays last.
  const position = messages.findLastIndex((message) => !("pieces" in message && message.role === "assistant")) + 1;
  const message = "The history leaves out your last message and no user item prints it, so it is sent as you wrote it.";
  return {
    messages: messages.toSpliced(position, 0, ...restored),
    findings: [{ level: "warning", code: "user-message-restored", message, path: ["items"] }],
  };
}

function isInHistory({ depth, greeting = false }: Item): boolean {
  return greeting || depth !== undefined;
}

function byDepth(a: Item, b: Item): number {
  return (b.depth ?? 0) - (a.depth ?? 0) || (a.depthOrder ?? 0) - (b.depthOrder ?? 0);
}

function insertAtDepths(views: PlacedMessage[], injected: AuthoredMessage[]): PlacedMessage[] {
  if (!injected.length) return views;
  const ordered = injected.toSorted((a, b) => byDepth(a.item, b.item));
  const byPosition = Map.groupBy(ordered, ({ item }) => positionAtDepth(views, item.depth ?? 0));
  const before = (position: number): PlacedMessage[] => byPosition.get(position) ?? [];
  return [...views.flatMap((view, position) => [...before(position), view]), ...before(views.length)];
}

/** Whether the user's last message gets through whole. If an item reprints it, its images are sent with that item. */
function deliverUserMessage(messages: PlacedMessage[], index: number, original: HistoryMessage | undefined): boolean {
  if (!original || messages.findLast((message) => "index" in message && message.index === index)) return true;
  const quoting = messages.filter((message): message is AuthoredMessage => "pieces" in message && message.quotesUser);
  if (!original.parts.some((part) => part.type === "image")) return quoting.length > 0;
  const carrier = quoting.findLast((message) => message.role !== "assistant");
  if (carrier) carrier.imagesFrom = index;
  return carrier !== undefined;
}
