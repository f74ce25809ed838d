import type { HistoryMessage, TurnPlace } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import type { Outputs } from "./dialects/dialect.ts";
import { dialectOf } from "./dialects/index.ts";
import { maskResults, positionAtDepth, selectHistory, viewOf, viewsOf, withoutRepeats } from "./history.ts";
import { historySlots, isSlot } from "./items.ts";
import { asQuoted, withKept } from "./kept.ts";
import { isBlank } from "./pieces.ts";
import { type AuthoredMessage, type PlacedMessage, prefillStart } from "./placed.ts";
import { demandsOf } from "./providers.ts";
import type { RuleRunner } from "./regex/runner.ts";
import { outgoingRules } from "./regex/selection.ts";
import { piSectionPieces } from "./system-prompt.ts";

export interface Materials {
  stack: Stack;
  facts: Facts;
  outputs: Outputs;
  conversation: HistoryMessage[];
  place: TurnPlace;
  kept: KeptMessage[];
  /** Where old tool results end. */
  cuts: number[];
}

/** Puts the stack's messages and the history in their order, with the history rules applied. */
export function arrangeMessages(
  materials: Materials,
  runner: RuleRunner,
): { messages: PlacedMessage[]; findings: Finding[] } {
  const { stack, facts, outputs, conversation, place, cuts } = materials;
  const historyRules = outgoingRules(stack, "history");
  const slots = historySlots(stack);
  const isUsersTurn = place.opening === place.lastUser;
  // In a turn that an extension started, the user's message has had its answer, and is not asked again.
  const skipsReprints = !isUsersTurn && slots.some(({ options }) => options?.includeLastUserMessage === false);
  const placed = new Set<number>();
  let stretch = 0;

  function authored(item: Item): AuthoredMessage[] {
    if (!item.enabled || item.when || !item.role || item.role === "system") return [];
    const { pieces: rendered = [], quotesUser = false } = outputs.get(item.id) ?? {};
    const pieces = isSlot(item, "pi-section") ? piSectionPieces(item, stack, facts) : rendered;
    if (isBlank(pieces) || (quotesUser && skipsReprints)) return [];
    const follows = stretch > 0 && !item.greeting;
    const [moves, toKeep] = [follows && !item.keep, follows && item.keep];
    return [{ item, role: item.role, pieces, quotesUser: quotesUser && isUsersTurn, stretch, moves, toKeep }];
  }

  function history(slot?: Item): PlacedMessage[] {
    stretch++;
    const inside = slot === slots[0] ? stack.items.filter(isInHistory).flatMap(authored) : [];
    stretch++;
    const greetings = inside.filter(({ item }) => item.greeting);
    const injected = inside.filter(({ item }) => !item.greeting);
    const all = maskResults(viewsOf(conversation, { to: place.end, itemId: slot?.id }), cuts, slot?.id);
    const selected = selectHistory(all, slot?.options ?? {}, isUsersTurn ? place.lastUser : -1);
    const chat = [...greetings, ...(slots.length > 1 ? withoutRepeats(selected, placed) : selected)];
    runner.run(historyRules, { messages: chat });
    const whole = insertAtDepths(chat, injected);
    return slot === slots[0] ? withKept(materials, whole, runner) : whole;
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

  const opening = conversation[place.opening];
  const end = prefillStart(messages);
  const { continuesLastReply, refusesPrefill } = demandsOf(facts);
  const sent = refusesPrefill ? messages.slice(0, end) : messages;
  const endsOnOldReply = continuesLastReply && messages[end - 1]?.role === "assistant";
  if (!opening || (!endsOnOldReply && deliver(sent, place.opening, opening))) {
    // What a rule hides from a reprint counts as hidden, though the message itself is not sent.
    if (!isAmong(sent, place.opening)) asQuoted(materials, place.opening, runner);
    return { messages, findings: [] };
  }
  const restored = viewOf(opening, place.opening);
  runner.run(historyRules, { messages: [restored] });
  const message =
    "The history leaves out your last message and no user item prints it after the last reply, so it is sent as you wrote it.";
  return {
    messages: messages.toSpliced(end, 0, restored),
    findings: isUsersTurn ? [{ level: "warning", code: "user-message-restored", message, path: ["items"] }] : [],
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

function isAmong(messages: PlacedMessage[], index: number): boolean {
  return messages.findLastIndex((message) => "index" in message && message.index === index) >= 0;
}

/** Whether the turn's opening message gets through whole. If an item reprints it, its images are sent with that item. */
function deliver(messages: PlacedMessage[], index: number, original: HistoryMessage): boolean {
  if (isAmong(messages, index)) return true;
  const quoting = messages.filter((message): message is AuthoredMessage => "pieces" in message && message.quotesUser);
  if (!original.parts.some((part) => part.type === "image")) return quoting.length > 0;
  const carrier = quoting.findLast((message) => message.role !== "assistant");
  if (carrier) carrier.imagesFrom = index;
  return carrier !== undefined;
}
