import { type HistoryMessage, type Part, sizeOf, textOf } from "../../shared/conversation.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanRequest } from "../../shared/pi-protocol.ts";
import { joinPieces, type Piece, type Plan } from "../../shared/plan.ts";
import type { RequestChange } from "../../shared/requests.ts";
import { sharedStartLength } from "../../shared/smallest-change.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { countOf, shorten } from "../../shared/text.ts";
import { TokenTally } from "../compiler/preview.ts";
import { sentMessages } from "../compiler/read-plan.ts";
import { countTokens, messageTokens } from "../compiler/tokens.ts";
import { explainBreak, type TracedRequest, type Unit } from "./cache-break.ts";
import type { Conversation } from "./conversation.ts";
import type { LogEntry } from "../sessions/request-log.ts";

const EXCERPT_CHARS = 400;
const OUTLINED_MESSAGES = 40;

interface PlannedRequest {
  request: PlanRequest;
  sessionId: string;
  stack?: Stack;
  plan: Plan;
  facts: Facts;
  messages: HistoryMessage[];
}

/** Compares a request with the same Pi's previous one, and makes its entry for the log. */
export function traceRequest(conversation: Conversation, planned: PlannedRequest): LogEntry {
  const { request, sessionId, stack, plan, facts, messages } = planned;
  const tally = new TokenTally();
  const model = facts.model && `${facts.model.provider}/${facts.model.id}`;
  const natural =
    request.turnEnd < messages.length && stack !== undefined && stack.context?.followUps !== "keep-layout";
  const current: TracedRequest = { units: unitsOf(planned, tally), messages, stack: request.stack, model, natural };
  const previous = conversation.lastRequest;
  conversation.lastRequest = current;
  const { requestId: id, kind } = request;
  const logged = {
    id,
    sessionId,
    at: Date.now(),
    kind,
    stack: request.stack,
    model,
    tokens: tally.result(),
    ruleCounts: plan.ruleCounts,
  };
  if (!previous) return { request: logged };

  const index =
    previous.model === model ? previous.units.findIndex((unit, at) => !sameUnit(unit, current.units[at])) : 0;
  const shared = index < 0 ? previous.units.length : index;
  const [was, is] = [previous.units[shared], current.units[shared]];
  const sharedChars =
    was && is && "text" in was && "text" in is && was.role === is.role && previous.model === model
      ? sharedStartLength(was.text, is.text)
      : 0;
  const tokensOf = (units: Unit[]): number => units.reduce((sum, unit) => sum + unit.tokens, 0);
  const partlyShared =
    was && "text" in was && sharedChars ? Math.floor((was.tokens * sharedChars) / was.text.length) : 0;
  const cache = {
    sharedTokens: tokensOf(previous.units.slice(0, shared)) + partlyShared,
    previousTokens: tokensOf(previous.units),
    break: index < 0 ? undefined : explainBreak(previous, current, index, sharedChars),
  };
  return {
    request: { ...logged, cache },
    change: describeChange(previous.units.slice(shared), current.units.slice(shared)),
  };
}

/** In the order in which providers cache them. */
function unitsOf({ plan, facts, messages }: PlannedRequest, tally: TokenTally): Unit[] {
  const authored = (role: string, pieces: Piece[]): Unit => {
    let tokens = 0;
    for (const piece of pieces.filter(({ itemId, section }) => itemId ?? section)) {
      const count = countTokens(piece.text);
      tally.addPiece(piece, count);
      tokens += count;
    }
    return { role, pieces, tokens, text: joinPieces(pieces) };
  };
  const definitions = facts.tools.map((tool) => tool.definition);
  const tools: Unit = {
    role: "tools",
    pieces: [],
    text: definitions.join("\n"),
    tokens: definitions.reduce((sum, text) => sum + countTokens(text), 0),
  };
  tally.add("tools", "tools", tools.tokens);
  const system = authored("system", plan.system);
  const sent = sentMessages(plan, messages).map((message): Unit => {
    if (message.kind === "message") return authored(message.role === "custom" ? "user" : message.role, message.pieces);
    const tokens = messageTokens(message.message, message.parts);
    tally.addHistory(message.itemId, tokens);
    return { role: message.message.role, tokens, history: message };
  });
  return [tools, system, ...sent];
}

function samePart(a: Part | null, b: Part | null | undefined): boolean {
  if (a === b) return true;
  // A message is sent again with its text when a stack starts to need that.
  if (a?.type === "text" && b?.type === "text") return a.chars === b.chars && (a.text ?? b.text) === (b.text ?? a.text);
  return a?.type === b?.type;
}

function sameUnit(a: Unit, b: Unit | undefined): boolean {
  if (a.role !== b?.role) return false;
  if ("history" in a && "history" in b) {
    return (
      a.history.message.key === b.history.message.key &&
      a.history.parts.every((part, index) => samePart(part, b.history.parts[index]))
    );
  }
  const text = (unit: Unit): string => ("text" in unit ? unit.text : textOf(unit.history.parts));
  return text(a) === text(b);
}

function describeChange(before: Unit[], after: Unit[]): RequestChange {
  const change = { before: outline(before, after), after: outline(after, before) };
  return before.length ? { ...change, breakOffset: sharedStartLength(change.before, change.after) } : change;
}

/** Authored text is whole. History is quoted briefly, and only counted where the other request has it too. */
function outline(units: Unit[], others: Unit[]): string {
  const inOthers = new Map(
    others.flatMap((unit) => ("history" in unit ? [[unit.history.message.key, unit] as const] : [])),
  );
  const blocks: (string | number)[] = [];
  let quoted = 0;
  for (const unit of units) {
    if ("text" in unit) {
      blocks.push(`--- ${unit.role} ---\n${unit.text}`);
    } else if (!sameUnit(unit, inOthers.get(unit.history.message.key)) && quoted++ < OUTLINED_MESSAGES) {
      const { parts } = unit.history;
      const calls = parts.flatMap((part) => (part?.type === "toolCall" ? [`[calls ${part.name}]`] : []));
      const text = shorten(textOf(parts), EXCERPT_CHARS).trim() || `[${countOf(sizeOf(parts), "character")}]`;
      blocks.push([`--- ${unit.role} ---`, text, ...calls].join("\n"));
    } else {
      blocks.push(typeof blocks.at(-1) === "number" ? Number(blocks.pop()) + 1 : 1);
    }
  }
  return blocks
    .map((block) => (typeof block === "number" ? `[${countOf(block, "more message")}]\n` : `${block}\n`))
    .join("");
}
