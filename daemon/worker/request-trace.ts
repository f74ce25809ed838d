import { isReadable, type Part, sizeOf } from "../../shared/conversation.ts";
import { joinPieces } from "../../shared/plan.ts";
import type { LoggedRequest, RequestChange } from "../../shared/requests.ts";
import { sharedStartLength } from "../../shared/smallest-change.ts";
import { countOf, shorten } from "../../shared/text.ts";
import { callsIn, piecesOf, type Unit } from "../compiler/describe.ts";
import { explainBreak, type TracedRequest } from "./cache-break.ts";

const EXCERPT_CHARS = 400;
const OUTLINED_MESSAGES = 40;

/** How much of a request the same Pi's previous one had, and where the two part. */
export function compareRequests(
  previous: TracedRequest,
  current: TracedRequest,
): { cache: LoggedRequest["cache"]; change: RequestChange } {
  const isSameModel = previous.model === current.model;
  const index = isSameModel ? previous.units.findIndex((unit, at) => !sameUnit(unit, current.units[at])) : 0;
  const shared = index < 0 ? previous.units.length : index;
  const [was, is] = [previous.units[shared], current.units[shared]];
  const [before = "", after = ""] = [was, is].map((unit) => joinPieces(unit?.pieces ?? []));
  const sharedChars = isSameModel && was?.role === is?.role ? sharedStartLength(before, after) : 0;
  const tokensOf = (units: Unit[]): number => units.reduce((sum, unit) => sum + unit.tokens, 0);
  const partlyShared = was && sharedChars ? Math.floor((was.tokens * sharedChars) / before.length) : 0;
  return {
    cache: {
      sharedTokens: tokensOf(previous.units.slice(0, shared)) + partlyShared,
      previousTokens: tokensOf(previous.units),
      break: index < 0 ? undefined : explainBreak(previous, current, index, sharedChars),
    },
    change: describeChange(previous.units.slice(shared), current.units.slice(shared)),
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

function describeChange(before: Unit[], after: Unit[]): RequestChange {
  const change = { before: outline(before, after), after: outline(after, before) };
  return before.length ? { ...change, breakOffset: sharedStartLength(change.before, change.after) } : change;
}

/** Authored text is whole. History is quoted briefly, and only counted where the other request has it too. */
function outline(units: Unit[], others: Unit[]): string {
  const inOthers = new Map(others.map((unit) => [unit.history?.message.key, unit]));
  const blocks: (string | number)[] = [];
  let quoted = 0;
  for (const unit of units) {
    if (!unit.history) {
      blocks.push(`--- ${unit.role} ---\n${joinPieces(unit.pieces)}`);
    } else if (!sameUnit(unit, inOthers.get(unit.history.message.key)) && quoted++ < OUTLINED_MESSAGES) {
      const calls = callsIn(unit).map(({ name }) => `[calls ${name}]`);
      const size = `[${countOf(sizeOf(unit.history.parts), "character")}]`;
      const text = shorten(textIfReadable(unit) ?? size, EXCERPT_CHARS).trim() || size;
      blocks.push([`--- ${unit.origin} ---`, text, ...calls].join("\n"));
    } else {
      blocks.push(typeof blocks.at(-1) === "number" ? Number(blocks.pop()) + 1 : 1);
    }
  }
  return blocks
    .map((block) => (typeof block === "number" ? `[${countOf(block, "more message")}]\n` : `${block}\n`))
    .join("");
}
