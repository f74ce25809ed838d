import type { HistoryMessage } from "../../shared/conversation.ts";
import type { StackRef } from "../../shared/pi-protocol.ts";
import type { Piece } from "../../shared/plan.ts";
import type { CacheBreak } from "../../shared/requests.ts";
import { cacheBreak } from "../sessions/cache-remedies.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import type { SentHistory, Unit } from "../compiler/describe.ts";
import { historySlots } from "../compiler/items.ts";
import type { CacheScope } from "./prompt-cache.ts";

export interface TracedRequest extends CacheScope {
  id: string;
  units: Unit[];
  messages: HistoryMessage[];
  ref?: StackRef;
  stack?: Stack;
  /** A tool follow-up that was sent without the stack's layout. */
  natural: boolean;
}

function pieceAt(unit: Unit | undefined, offset: number): Piece | undefined {
  let end = 0;
  const holds = (piece: Piece): unknown => (end += piece.text.length) > offset && (piece.itemId ?? piece.section);
  return unit?.pieces.find(holds) ?? unit?.pieces.at(-1);
}

/** Names the cause of the first difference, which is in the units at `index`, `offset` characters in. */
export function explainBreak(
  previous: TracedRequest,
  current: TracedRequest,
  index: number,
  offset: number,
): CacheBreak {
  const [was, is] = [previous.units[index], current.units[index]];
  if (previous.model !== current.model) return cacheBreak("model", `The model changed to ${current.model}.`, "once");
  const isSwitch = previous.ref?.selector !== current.ref?.selector;
  const isOtherStack = isSwitch || previous.ref?.revision !== current.ref?.revision;
  if (was?.role === "tools") {
    const message = `The tool definitions changed${isOtherStack ? " with the stack" : ""}.`;
    return cacheBreak("tools", message, isOtherStack ? "once" : "sameTools");
  }
  if (isOtherStack) {
    const message = isSwitch ? "The active stack changed." : "The stack was edited.";
    return cacheBreak("stack-edit", message, "once", { itemId: pieceAt(is, offset)?.itemId });
  }
  if (index === 1) return textBreak([pieceAt(is, offset), pieceAt(was, offset)]);
  if (previous.thinkingLevel !== current.thinkingLevel) {
    return cacheBreak("thinking", `The thinking level changed to ${current.thinkingLevel}.`, "once");
  }
  const summaryKey = ({ messages }: TracedRequest): number | undefined =>
    messages.find(({ role }) => role === "compactionSummary")?.key;
  if (summaryKey(current) !== undefined && summaryKey(current) !== summaryKey(previous)) {
    return cacheBreak("compaction", "Pi compacted the conversation.", "once");
  }
  const key = was?.history?.message.key;
  if (was?.history && !current.messages.some((message) => message.key === key)) {
    return cacheBreak(
      "history-changed",
      "The conversation itself changed: another branch, or another extension's edit.",
      "none",
    );
  }
  if (previous.natural !== current.natural && key !== is?.history?.message.key) {
    return cacheBreak("follow-up-layout", "Tool follow-ups are sent without the stack's messages.", "keepLayout");
  }
  const startsHistory = !previous.units.slice(0, index).some(({ history }) => history);
  if (was?.history && is?.history) return historyBreak(current, was.history, is.history, startsHistory);
  const moved = [was, is].flatMap((unit) => (unit?.history ? [] : (unit?.pieces ?? [])));
  const itemId = moved.find((piece) => piece.itemId !== undefined && !itemOf(current, piece.itemId)?.keep)?.itemId;
  if (!was?.history && !is?.history && remedyFor(current, itemId) === "moveAndKeep") {
    return textBreak([pieceAt(is, offset), pieceAt(was, offset)]);
  }
  if (itemId === undefined && startsHistory && hasWindow(current)) return windowBreak(current);
  const mover = itemId ?? moved[0]?.itemId;
  return cacheBreak(
    "item-moved",
    `Item "${mover}" moves along with the end of the history.`,
    remedyFor(current, mover),
    { itemId: mover },
  );
}

function itemOf({ stack }: TracedRequest, id: string | undefined): Stack["items"][number] | undefined {
  return stack?.items.find((item) => item.id === id);
}

function historyOf({ stack }: TracedRequest): Stack["items"][number] | undefined {
  return stack && historySlots(stack)[0];
}

function remedyFor(request: TracedRequest, itemId: string | undefined): "keep" | "keepNearer" | "moveAndKeep" {
  const [item, history, items = []] = [itemOf(request, itemId), historyOf(request), request.stack?.items];
  if (item?.depth !== undefined) return item.depth > 2 ? "keepNearer" : "keep";
  return item && history && items.indexOf(item) > items.indexOf(history) ? "keep" : "moveAndKeep";
}

function hasWindow(request: TracedRequest): boolean {
  const { maxMessages, maxChars } = historyOf(request)?.options ?? {};
  return (maxMessages ?? maxChars) !== undefined;
}

function stepRemedy(request: TracedRequest): "step" | "stepping" {
  return Number(historyOf(request)?.options?.step) > 1 ? "stepping" : "step";
}

function windowBreak(request: TracedRequest): CacheBreak {
  const itemId = historyOf(request)?.id;
  return cacheBreak("history-window", `The history window of item "${itemId}" slid.`, stepRemedy(request), { itemId });
}

function historyBreak(request: TracedRequest, was: SentHistory, is: SentHistory, startsHistory: boolean): CacheBreak {
  const itemId = historyOf(request)?.id;
  const isSameMessage = was.message.key === is.message.key;
  if (isSameMessage && is.message.role === "toolResult" && !is.parts.some(Boolean)) {
    return cacheBreak("tool-results", `Item "${itemId}" now leaves out older tool results.`, stepRemedy(request), {
      itemId,
    });
  }
  const ruleId = [...was.rules, ...is.rules].find((id) => was.rules.includes(id) !== is.rules.includes(id));
  if (isSameMessage && ruleId !== undefined) {
    const message = `Rule "${ruleId}" ${is.rules.includes(ruleId) ? "now changes" : "no longer changes"} an earlier message.`;
    return cacheBreak("rule", message, "noDepth", { ruleId });
  }
  if (!isSameMessage && startsHistory && hasWindow(request)) return windowBreak(request);
  return cacheBreak("history-window", `Item "${itemId}" now filters an earlier message.`, "lastTurn", { itemId });
}

function textBreak(candidates: (Piece | undefined)[]): CacheBreak {
  const pieces = candidates.filter((piece) => piece !== undefined);
  const { itemId, macro, section } = pieces.find((piece) => piece.macro) ?? pieces[0] ?? {};
  if (macro)
    return cacheBreak("macro", `{{${macro}}} in item "${itemId}" has a new value.`, "moveAndKeep", { itemId, macro });
  if (section)
    return cacheBreak("pi-section", `Pi's "${section}" section changed.`, "sameSections", { itemId, section });
  return cacheBreak("item", `Item "${itemId}" has new text.`, "moveAndKeep", { itemId });
}
