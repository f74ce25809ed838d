import { isReadable, type Part, sizeOf } from "../../shared/conversation.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanRequest } from "../../shared/pi-protocol.ts";
import { joinPieces, type Plan } from "../../shared/plan.ts";
import type { LoggedRequest, RequestChange } from "../../shared/requests.ts";
import { sharedStartLength } from "../../shared/smallest-change.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { countOf, shorten } from "../../shared/text.ts";
import { LOOK_BACK_BLOCKS } from "../compiler/cache-marks.ts";
import { callsIn, describe, piecesOf, type Unit } from "../compiler/describe.ts";
import { demandsOf } from "../compiler/providers.ts";
import type { LogEntry } from "../sessions/request-log.ts";
import { cacheBreak } from "../sessions/cache-remedies.ts";
import { explainBreak, type TracedRequest } from "./cache-break.ts";
import type { Show } from "./masking.ts";
import { PromptCache } from "./prompt-cache.ts";

const EXCERPT_CHARS = 400;
const OUTLINED_MESSAGES = 40;

type Change = (show: Show) => RequestChange;

/** Follows one Pi's requests: how much of each the provider's cache has, and where it parts from the one before. */
export class RequestTrace {
  private readonly cache = new PromptCache();
  private previous?: TracedRequest;

  /** `change` words how it differs from the one before. */
  entryFor(
    request: PlanRequest,
    sessionId: string,
    { plan, facts, stack, at }: { plan: Plan; facts: Facts; stack?: Stack; at: number },
  ): Omit<LogEntry, "change"> & { change?: Change } {
    const { requestId: id, sessionName, kind, place, stack: ref } = request;
    const { units, tokens } = describe(plan);
    const { cachesAtMarks, cachesByLevel, takesToolUpdates } = demandsOf(facts);
    const model = facts.model && `${facts.model.provider}/${facts.model.id}`;
    const { previous } = this;
    // Such a model is sent the first tools ahead, and each change where it happens.
    if (takesToolUpdates && previous?.units[0] && previous.ref?.revision === ref?.revision)
      units[0] = previous.units[0];
    const current = (this.previous = {
      id,
      units,
      messages: plan.conversation,
      ref,
      stack,
      natural:
        place.end < plan.conversation.length && stack !== undefined && stack.context?.followUps !== "keep-layout",
      model: model ?? "",
      thinkingLevel: (cachesByLevel && facts.traits?.thinkingLevel) || "",
      cachesAtMarks,
    });
    const use = this.cache.send(units, current);
    const { cache, change } = previous ? compare(previous, current, use) : {};
    const { ruleCounts } = plan;
    const lore = kind === "first" ? plan.lore : undefined;
    return {
      request: { id, sessionId, sessionName, at, kind, stack: ref, model, tokens, ruleCounts, lore, cache },
      change,
      previousId: previous?.id,
    };
  }
}

function compare(
  previous: TracedRequest,
  current: TracedRequest,
  { read, written }: { read: number; written: number },
): { cache: LoggedRequest["cache"]; change: Change } {
  const comparable =
    previous.model !== current.model ? 0 : previous.thinkingLevel !== current.thinkingLevel ? 2 : Infinity;
  const index = previous.units.findIndex((unit, at) => at >= comparable || !sameUnit(unit, current.units[at]));
  const shared = index < 0 ? previous.units.length : index;
  const [was, is] = [previous.units[shared], current.units[shared]];
  const [before = "", after = ""] = [was, is].map((unit) => joinPieces(unit?.pieces ?? []));
  const sharedChars = shared < comparable && was?.role === is?.role ? sharedStartLength(before, after) : 0;
  const tokensOf = (units: Unit[]): number => units.reduce((sum, unit) => sum + unit.tokens, 0);
  const common =
    tokensOf(previous.units.slice(0, shared)) +
    (was && sharedChars ? Math.floor((was.tokens * sharedChars) / before.length) : 0);
  const sharedTokens = current.cachesAtMarks ? read : Math.max(read, common);
  const isOutOfReach = sharedTokens < common && previous.units.at(-1)?.role !== "assistant";
  const tooMany = `More than ${LOOK_BACK_BLOCKS} blocks were added at once, and the provider looks no further back.`;
  return {
    cache: {
      sharedTokens,
      writtenTokens: written,
      previousTokens: tokensOf(previous.units),
      break:
        index >= 0
          ? explainBreak(previous, current, index, sharedChars)
          : isOutOfReach
            ? cacheBreak("look-back", tooMany, "once")
            : undefined,
    },
    change: (show) => describeChange(previous.units.slice(shared), current.units.slice(shared), show),
  };
}

function samePart(a: Part | null, b: Part | null | undefined): boolean {
  if (a === b) return true;
  // A message is sent again with its text when a stack starts to need that.
  if (a?.type === "text" && b?.type === "text") return a.chars === b.chars && (a.text ?? b.text) === (b.text ?? a.text);
  return a?.type === b?.type;
}

function textIfReadable(unit: Unit): string | undefined {
  return isReadable(unit.history?.parts ?? []) ? joinPieces(piecesOf(unit)) : undefined;
}

function sameUnit(a: Unit, b: Unit | undefined): boolean {
  if (a.role !== b?.role) return false;
  if (!a.history || !b.history) return textIfReadable(a) === textIfReadable(b);
  const { message, parts } = b.history;
  return (
    a.history.message.key === message.key &&
    a.history.parts.every((part, index) => samePart(part, parts[index])) &&
    (a.pieces === b.pieces || joinPieces(a.pieces) === joinPieces(b.pieces))
  );
}

function describeChange(before: Unit[], after: Unit[], show: Show): RequestChange {
  const change = { before: outline(before, after, show), after: outline(after, before, show) };
  return before.length ? { ...change, breakOffset: sharedStartLength(change.before, change.after) } : change;
}

/** Authored text is whole. History is quoted briefly, and only counted where the other request has it too. */
function outline(units: Unit[], others: Unit[], show: Show): string {
  const inOthers = new Map(others.map((unit) => [unit.history?.message.key, unit]));
  const blocks: (string | number)[] = [];
  let quoted = 0;
  for (const unit of units) {
    if (!unit.history) {
      blocks.push(`--- ${unit.role} ---\n${show(joinPieces(unit.pieces))}`);
    } else if (!sameUnit(unit, inOthers.get(unit.history.message.key)) && quoted++ < OUTLINED_MESSAGES) {
      const calls = callsIn(unit).map(({ name }) => `[calls ${name}]`);
      const size = `[${countOf(sizeOf(unit.history.parts), "character")}]`;
      const text = shorten(show(textIfReadable(unit) ?? size), EXCERPT_CHARS).trim() || size;
      blocks.push([`--- ${unit.origin} ---`, text, ...calls].join("\n"));
    } else {
      blocks.push(typeof blocks.at(-1) === "number" ? Number(blocks.pop()) + 1 : 1);
    }
  }
  return blocks
    .map((block) => (typeof block === "number" ? `[${countOf(block, "more message")}]\n` : `${block}\n`))
    .join("");
}
