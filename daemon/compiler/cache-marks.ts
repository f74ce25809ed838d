import type { RuleCount } from "../../shared/plan.ts";
import type { Materials } from "./messages.ts";
import type { PlacedMessage } from "./placed.ts";
import { messageRules } from "./regex/selection.ts";

/** Of a request's four marks, the system prompt and the last message have one each. */
const FREE_MARKS = 2;
/** From each mark, the provider looks this many blocks back for something that it has cached. */
export const LOOK_BACK_BLOCKS = 20;

/**
 * A provider that caches only at marks reads what an earlier request marked. Pi marks the last message, which is
 * enough while each request extends the one before. These are the further marks that a layout needs, the most useful
 * first: where later requests will part from this one, and where this one may have parted from an earlier one.
 */
export function cacheMarksOf(
  { stack, place, cuts }: Materials,
  messages: PlacedMessage[],
  counts: RuleCount[],
): number[] {
  const positionOf = (index: number): number =>
    messages.findIndex((message) => "index" in message && message.index >= index);
  const blocksFrom = (position: number): number =>
    messages.slice(position).reduce((sum, message) => sum + ("parts" in message ? message.parts.length : 1), 0);
  const ifFar = (position: number): number =>
    position > 0 && blocksFrom(position) >= LOOK_BACK_BLOCKS ? position : -1;

  const end = positionOf(place.end) >= 0 ? positionOf(place.end) : messages.length;
  const changing = messageRules(stack).filter(({ id }) =>
    counts.some(({ ruleId, changed }) => ruleId === id && changed),
  );
  // A rule with a depth changes a message as the conversation grows past it. Every other message has its role.
  const reach = Math.max(
    0,
    ...changing.flatMap(({ minDepth = 0, maxDepth = -1, maxMessages = 0 }) => [
      minDepth,
      maxDepth + 1,
      2 * maxMessages,
    ]),
  );
  const stored = reach ? messages.slice(0, end).filter((message) => "index" in message) : [];
  const firstMoving = messages.findIndex((message) => "moves" in message && message.moves);
  const lastReply = messages.findLastIndex((message) => "index" in message && message.role === "assistant");
  const isFirstRequest = end === messages.length;
  const lastTurn = messages.findLastIndex(({ role }, position) => position < lastReply && role === "user") + 1;

  const partings = [
    reach ? messages.indexOf(stored.at(-reach) as PlacedMessage) : -1,
    firstMoving,
    ...cuts.slice(0, 1).map(positionOf),
    ifFar(isFirstRequest ? lastTurn : lastReply),
    ...cuts.slice(1).map(positionOf),
  ];
  const marks = partings.map((parting) =>
    messages.findLastIndex((message, position) => position < parting && endsInText(message)),
  );
  return [...new Set(marks)].filter((position) => position >= 0).slice(0, FREE_MARKS);
}

/** A Pi finds the block to mark by its text. */
function endsInText(message: PlacedMessage): boolean {
  if (!("parts" in message)) return true;
  const last = message.parts.findLast(Boolean);
  return message.role !== "system" && (last ? last.type === "text" && last.chars > 0 : message.lead !== undefined);
}
