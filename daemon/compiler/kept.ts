import { createHash } from "node:crypto";
import { type HistoryMessage, textOf, type TurnPlace } from "../../shared/conversation.ts";
import type { Anchor, KeptMessage } from "../../shared/kept.ts";
import { joinPieces } from "../../shared/plan.ts";
import type { Rule, Stack } from "../../shared/stack-schema.ts";
import type { Outputs } from "./dialects/dialect.ts";
import { matchesAny } from "./globs.ts";
import { type HistoryView, viewOf } from "./history.ts";
import { isKept } from "./items.ts";
import { isBlank } from "./pieces.ts";
import type { AuthoredMessage, PlacedMessage } from "./placed.ts";
import { RuleRunner } from "./regex/runner.ts";
import { coverageKey, requestRules } from "./regex/selection.ts";

interface Situation {
  stack: Stack;
  outputs: Outputs;
  conversation: HistoryMessage[];
  place: TurnPlace;
  kept: KeptMessage[];
}

function isTwin(a: Anchor, b: Anchor): boolean {
  return a.role === b.role && a.timestamp === b.timestamp;
}

function anchorAt(conversation: HistoryMessage[], index: number): Anchor {
  const { role = "", timestamp } = conversation[index] ?? {};
  const twins = conversation.slice(0, index).filter((message) => isTwin(message, { role, timestamp })).length;
  return { role, timestamp, twins: twins || undefined };
}

/** These rules cover the messages that an item prints, so a copy of the item must not get around a later one. */
export function coveringRules(stack: Stack): Rule[] {
  return requestRules(stack).filter(({ stage }) => stage === "history");
}

/** A message as an item that prints it now would read it. */
export function asQuoted(
  { stack, conversation }: Situation,
  index: number,
  runner = new RuleRunner(),
): HistoryView | undefined {
  const original = conversation[index];
  const view = original && viewOf(original, index);
  if (view) runner.run(coveringRules(stack), { messages: [view] });
  return view;
}

function digestOf({ parts }: HistoryView): string {
  return createHash("sha256").update(textOf(parts)).digest("hex").slice(0, 16);
}

/** What a copy of this item must remember of the text that went into it. */
function sourcesOf(situation: Situation, itemId: string): Pick<KeptMessage, "coveredBy" | "quotes"> {
  const { stack, outputs, conversation, place } = situation;
  const keys = coveringRules(stack).map(coverageKey);
  const quoted = outputs.get(itemId)?.quotesUser ? asQuoted(situation, place.lastUser) : undefined;
  return {
    coveredBy: keys.length ? keys : undefined,
    quotes: quoted && { ...anchorAt(conversation, quoted.index), digest: digestOf(quoted) },
  };
}

/** The copies of this turn's `keep` items, each with its place among these messages. */
export function copiesToKeep(situation: Situation, messages: PlacedMessage[]): KeptMessage[] {
  const { conversation, place } = situation;
  const isNew = (message: PlacedMessage): message is AuthoredMessage => "item" in message && message.toKeep === true;
  if (place.opening < 0 || !messages.some(isNew)) return [];
  const isOpeningSent = messages.some((message) => "index" in message && message.index === place.opening);
  return messages.flatMap((message, position) => {
    if (!isNew(message)) return [];
    const next = messages.slice(position).find((later) => "index" in later);
    return {
      itemId: message.item.id,
      role: message.role,
      text: joinPieces(message.pieces),
      turn: anchorAt(conversation, place.opening),
      before: next && next.index <= place.opening ? anchorAt(conversation, next.index) : undefined,
      replaces: (message.quotesUser && message.role !== "assistant" && !isOpeningSent) || undefined,
      stretch: Number(message.stretch),
      ...sourcesOf(situation, message.item.id),
    };
  });
}

/** The copies that the last reply's files call for: one of each `when` item that these messages lack. */
export function copiesForFiles(situation: Situation, messages: PlacedMessage[]): KeptMessage[] {
  const { stack, outputs, conversation, kept } = situation;
  const { files = [] } = situation.place;
  const due = stack.items.filter(({ enabled, when }) => enabled && when && matchesAny(when.files, files));
  const lastResult = due.length ? conversation.findLastIndex(({ role }) => role === "toolResult") : -1;
  if (lastResult < 0 || lastResult < conversation.findLastIndex(({ role }) => role === "assistant")) return [];
  const turn = anchorAt(conversation, lastResult);
  const present = new Set([
    ...messages.flatMap((message) => ("item" in message ? message.item.id : [])),
    ...kept.filter((copy) => isTwin(copy.turn, turn) && copy.turn.twins === turn.twins).map(({ itemId }) => itemId),
  ]);
  return due.flatMap(({ id, role }, stretch) => {
    const { pieces = [] } = outputs.get(id) ?? {};
    if (present.has(id) || !role || role === "system" || isBlank(pieces)) return [];
    return { itemId: id, role, text: joinPieces(pieces), turn, stretch, ...sourcesOf(situation, id) };
  });
}

/**
 * Puts the copies back where they were sent. One goes when its item does, or the message that it stands by, or when a
 * rule, an edit or another extension has changed the words that it quotes. History rules have run on `messages`.
 */
export function withKept(
  situation: Situation,
  messages: PlacedMessage[],
  runner: RuleRunner,
  { withThisTurn = false } = {},
): PlacedMessage[] {
  const { stack, conversation, place, kept } = situation;
  if (!kept.length) return messages;
  const items = new Map(stack.items.filter((item) => item.enabled && isKept(item)).map((item) => [item.id, item]));
  const byTime = Map.groupBy(conversation.keys(), (index) => conversation[index]?.timestamp);
  const indexOf = (anchor: Anchor): number =>
    byTime.get(anchor.timestamp)?.filter((index) => conversation[index]?.role === anchor.role)[anchor.twins ?? 0] ?? -1;
  const views = new Map(messages.flatMap((message) => ("index" in message ? [[message.index, message] as const] : [])));
  const isOutdated = ({ quotes }: KeptMessage): boolean => {
    const quoted = quotes && (views.get(indexOf(quotes)) ?? asQuoted(situation, indexOf(quotes)));
    return quoted !== undefined && digestOf(quoted) !== quotes?.digest;
  };

  const copies = kept.flatMap((stored) => {
    const [item, turn] = [items.get(stored.itemId), indexOf(stored.turn)];
    if (!item || turn < 0 || (turn === place.opening && !withThisTurn) || isOutdated(stored)) return [];
    const { role, text, replaces, before, coveredBy = [] } = stored;
    const imagesFrom = replaces ? turn : undefined;
    const pieces = [{ text, itemId: item.id }];
    const message: AuthoredMessage = {
      item,
      role,
      pieces,
      imagesFrom,
      quotesUser: false,
      stretch: `${turn}.${stored.stretch}`,
    };
    return { message, turn, replaces, coveredBy, spot: before ? `before ${indexOf(before)}` : `after ${turn}` };
  });
  for (const rule of coveringRules(stack)) {
    const key = coverageKey(rule);
    runner.run([rule], {
      messages: copies.flatMap(({ coveredBy, message }) => (coveredBy.includes(key) ? [] : message)),
    });
  }
  // As in its own turn, the last reprint has the images.
  const reprints = Map.groupBy(
    copies.filter(({ replaces }) => replaces),
    ({ turn }) => turn,
  );
  for (const group of reprints.values()) for (const { message } of group.slice(0, -1)) message.imagesFrom = undefined;

  const bySpot = Map.groupBy(copies, ({ spot }) => spot);
  const at = (spot: string): AuthoredMessage[] => bySpot.get(spot)?.map(({ message }) => message) ?? [];
  const woven: PlacedMessage[] = [];
  let trailing: AuthoredMessage[] = [];
  for (const message of messages) {
    // What extensions add as a turn starts came before the turn's items.
    if (!("index" in message && message.role === "custom")) woven.push(...trailing.splice(0));
    if (!("index" in message)) {
      woven.push(message);
      continue;
    }
    woven.push(...at(`before ${message.index}`));
    if (!reprints.has(message.index)) woven.push(message);
    trailing = trailing.concat(at(`after ${message.index}`));
  }
  return woven.concat(trailing);
}
