import type { HistoryMessage } from "../../shared/conversation.ts";
import type { StackRef } from "../../shared/pi-protocol.ts";
import type { Piece } from "../../shared/plan.ts";
import type { CacheBreak } from "../../shared/requests.ts";
import type { SentHistory, Unit } from "../compiler/describe.ts";

export interface TracedRequest {
  units: Unit[];
  messages: HistoryMessage[];
  stack?: StackRef;
  model?: string;
  /** A tool follow-up that was sent without the stack's layout. */
  natural: boolean;
}

const ONE_REQUEST = "This costs one request. The next can use the cache again.";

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
  if (previous.model !== current.model) {
    return {
      kind: "model",
      message: `The model changed to ${current.model}.`,
      remedy: "Each model has its own cache; the next request can use it.",
    };
  }
  const isSwitch = previous.stack?.selector !== current.stack?.selector;
  const isOtherStack = isSwitch || previous.stack?.revision !== current.stack?.revision;
  if (was?.role === "tools") {
    return isOtherStack
      ? { kind: "tools", message: "The tool definitions changed with the stack.", remedy: ONE_REQUEST }
      : {
          kind: "tools",
          message: "The tool definitions changed.",
          remedy: "Keep the same tools active for the whole session.",
        };
  }
  if (isOtherStack) {
    const message = isSwitch ? "The active stack changed." : "The stack was edited.";
    return { kind: "stack-edit", itemId: pieceAt(is, offset)?.itemId, message, remedy: ONE_REQUEST };
  }
  const summaryKey = ({ messages }: TracedRequest): number | undefined =>
    messages.find(({ role }) => role === "compactionSummary")?.key;
  if (index > 1 && summaryKey(current) !== undefined && summaryKey(current) !== summaryKey(previous)) {
    return {
      kind: "compaction",
      message: "Pi compacted the conversation.",
      remedy: ONE_REQUEST,
    };
  }
  if (was?.history && is?.history) return historyBreak(was.history, is.history, current);
  if (index > 1 && previous.natural !== current.natural) {
    const message = "Tool follow-ups are sent without the stack's messages.";
    return { kind: "follow-up-layout", message, remedy: 'Set context.followUps to "keep-layout".' };
  }
  if (was?.history && !current.messages.includes(was.history.message)) return changedHistory();
  if (was && !was.history && is?.history) {
    const itemId = pieceAt(was, 0)?.itemId;
    const message = `Item "${itemId}" moves along with the end of the history.`;
    return {
      kind: "item-moved",
      itemId,
      message,
      remedy: "Only what follows it is read again. A lower depth makes that less.",
    };
  }
  return textBreak([pieceAt(is, offset), pieceAt(was, offset)].filter((piece) => piece !== undefined));
}

function changedHistory(): CacheBreak {
  const message = "The conversation itself changed: another branch, or another extension's edit.";
  return { kind: "history-changed", message, remedy: "No change to the stack can help." };
}

function historyBreak(was: SentHistory, is: SentHistory, current: TracedRequest): CacheBreak {
  const ruleId = [...was.rules, ...is.rules].find((id) => was.rules.includes(id) !== is.rules.includes(id));
  if (was.message.key === is.message.key && ruleId !== undefined) {
    const message = `Rule "${ruleId}" ${is.rules.includes(ruleId) ? "now changes" : "no longer changes"} an earlier message.`;
    return {
      kind: "rule",
      ruleId,
      message,
      remedy: 'Remove its depth and message limits, and set its frequency to "request".',
    };
  }
  if (!current.messages.some(({ key }) => key === was.message.key)) return changedHistory();
  const itemId = is.itemId ?? was.itemId;
  const message =
    was.message.key === is.message.key
      ? `Item "${itemId}" now filters an earlier message.`
      : `The history window of item "${itemId}" slid.`;
  return {
    kind: "history-window",
    itemId,
    message,
    remedy: "Raise or remove its maxMessages, maxChars and filters, and let Pi compact.",
  };
}

function textBreak(pieces: Piece[]): CacheBreak {
  const { itemId, macro, section } = pieces.find((piece) => piece.macro) ?? pieces[0] ?? {};
  const remedy = "Move what changes to a user item after chat-history.";
  if (macro)
    return { kind: "macro", itemId, macro, message: `{{${macro}}} in item "${itemId}" has a new value.`, remedy };
  if (section) {
    const message = `Pi's "${section}" section changed.`;
    return {
      kind: "pi-section",
      itemId,
      section,
      message,
      remedy: "It follows Pi's tools, skills and context files. Keep them as they are in a session.",
    };
  }
  return { kind: "item", itemId, message: `Item "${itemId}" has new text.`, remedy };
}
