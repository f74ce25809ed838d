import type { HistoryMessage, TurnPlace } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import { joinPieces, type Piece, type Plan, type RenderedTurn } from "../../shared/plan.ts";
import { permits } from "../../shared/policy.ts";
import { fitSampling } from "../../shared/sampling.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { cacheMarksOf } from "./cache-marks.ts";
import { dialectOf } from "./dialects/index.ts";
import { maskResults, resultCuts, viewsOf } from "./history.ts";
import { historySlots, isSlot } from "./items.ts";
import { copiesForFiles, copiesToKeep, coveringRules, withKept } from "./kept.ts";
import { arrangeMessages, type Materials } from "./messages.ts";
import { type AuthoredMessage, mergeNeighbours, type PlacedMessage, prefillStart } from "./placed.ts";
import { demandsOf } from "./providers.ts";
import { withExpandedRules } from "./regex/macros.ts";
import { RuleRunner } from "./regex/runner.ts";
import { outgoingRules, requestRules } from "./regex/selection.ts";
import { repair } from "./repair.ts";
import { SystemMessages } from "./system-messages.ts";
import { buildSystemPrompt, sectionPieces } from "./system-prompt.ts";

export interface RequestInput {
  stack: Stack;
  turn: RenderedTurn;
  facts: Facts;
  conversation: HistoryMessage[];
  place: TurnPlace;
  kept?: KeptMessage[];
}

/** Plans one request of a turn. It runs no macro, so the same input always gives the same plan. */
export function layOut(input: RequestInput): { plan: Plan; findings: Finding[] } {
  const { stack: authored, turn, facts, conversation, place, kept = [] } = input;
  const runner = new RuleRunner();
  const dialect = dialectOf(authored);
  const outputs = new Map(turn.items.map((output) => [output.itemId, output]));
  const stack = {
    ...withExpandedRules(authored, turn),
    items: dialect.beforeLayout(authored.items.concat(turn.added ?? []), outputs),
  };
  const [slot] = historySlots(stack);
  const materials = { stack, facts, outputs, conversation, place, kept, cuts: resultCuts(conversation, slot?.options) };
  const keepsLayout = place.end >= conversation.length || stack.context?.followUps === "keep-layout";

  const system = { pieces: buildSystemPrompt(stack, facts, outputs) };
  const dropped = droppedAddendum(materials, system.pieces);
  const views = maskResults(viewsOf(conversation, { from: keepsLayout ? place.end : 0 }), materials.cuts, slot?.id);
  runner.run(coveringRules(stack), { messages: views });
  // A natural follow-up is Pi's own history, and kept messages have become a part of that.
  const arranged = keepsLayout
    ? arrangeMessages(materials, runner)
    : { messages: withKept(materials, views, runner, { withThisTurn: true }), findings: [] };
  const traffic = keepsLayout ? withKept(materials, views, runner) : [];
  const called = copiesForFiles(materials, arranged.messages.concat(traffic));
  if (called.length) {
    const { plan, findings } = layOut({ ...input, kept: kept.concat(called) });
    return { plan: { ...plan, kept: plan.kept.concat(called) }, findings };
  }
  const isRefused = keepsLayout && demandsOf(facts).refusesPrefill;
  const copies = copiesToKeep(
    materials,
    arranged.messages.slice(0, isRefused ? prefillStart(arranged.messages) : undefined),
  );
  const compiled = keepsLayout ? arranged.messages : arranged.messages.filter((message) => "item" in message);
  runner.run(outgoingRules(stack, "compiled"), { system, messages: compiled });
  runner.run(outgoingRules(stack, "compiled"), { messages: traffic.filter((message) => "item" in message) });
  runner.run(
    requestRules(stack).filter(({ stage }) => stage === "compiled"),
    { messages: views },
  );

  const tidied = dialect.afterLayout(arranged.messages);
  const { mergeConsecutiveRoles, mergeSeparator = "\n\n" } = stack.context ?? {};
  const merged = mergeConsecutiveRoles ? mergeNeighbours(tidied, mergeSeparator, sharesRole) : tidied;
  const { messages, findings } = repair(materials, merged, traffic);

  const stored = new SystemMessages(conversation);
  const staysAsItIs = stored.say(system.pieces) && !stored.declareDenied(stack.tools) && passesOn(materials, stored);
  const head = staysAsItIs ? stored.keep(system.pieces, facts) : stored.fold(system.pieces, stack.tools);
  const placed = stored.placeAmong(messages);
  const [entries, ruleCounts] = [toEntries(placed), runner.counts()];
  // A request that is Pi's own stays so to the byte.
  const isUntouched =
    entries.every((entry) => entry.kind === "range" && !entry.patches.length) && !materials.cuts.length;
  const cacheMarks = isUntouched ? [] : cacheMarksOf(materials, placed, ruleCounts);
  const { values: sampling, warning } = stack.sampling ? fitSampling(stack.sampling, facts) : {};
  if (warning) findings.push({ level: "warning", code: "sampling-refused", path: ["sampling"], message: warning });
  return {
    plan: {
      conversation,
      tools: facts.tools,
      ...head,
      entries,
      cacheMarks,
      sampling,
      kept: copies,
      ruleCounts,
      lore: turn.lore,
    },
    findings: [...turn.findings, ...dropped, ...arranged.findings, ...findings],
  };
}

/** The request that Pi makes with no stack. */
export function untouchedPlan(facts: Facts, conversation: HistoryMessage[]): Plan {
  const stored = new SystemMessages(conversation);
  const system = sectionPieces(facts.sections);
  const head = stored.say(system) ? stored.keep(system, facts) : stored.fold(system, undefined);
  const entries = toEntries(stored.placeAmong(viewsOf(conversation)));
  return { conversation, tools: facts.tools, ...head, entries, cacheMarks: [], kept: [], ruleCounts: [] };
}

/** Whether the stack would also send the earlier versions of Pi's sections, each as it is. */
function passesOn({ stack, facts, outputs }: Materials, { superseded }: SystemMessages): boolean {
  if (!superseded.length) return true;
  const skills = superseded.flatMap(
    ({ name, text }) => (name === "skills" && text.match(/(?<=<name>).*?(?=<\/name>)/g)) || [],
  );
  const sections = [...facts.sections, ...superseded];
  const system = { pieces: buildSystemPrompt(stack, { ...facts, sections }, outputs) };
  new RuleRunner().run(outgoingRules(stack, "compiled"), { system, messages: [] });
  return (
    skills.every((name) => permits(stack.skills, name)) &&
    superseded.every(({ text }) => system.pieces.some((piece) => piece.text === text))
  );
}

function droppedAddendum({ stack, facts, outputs }: Materials, system: Piece[]): Finding[] {
  const addendum = facts.appendSystemPrompt.trim();
  const isPrinted = (pieces: Piece[]): boolean => joinPieces(pieces).includes(addendum);
  const isPlaced = stack.items.some(
    (item) => item.enabled && item.role && isSlot(item, "pi-section") && item.options?.name === "addendum",
  );
  if (
    !facts.sections.some(({ name }) => name === "addendum") ||
    stack.mode !== "replace" ||
    isPlaced ||
    isPrinted(system)
  )
    return [];
  if ([...outputs.values()].some(({ pieces }) => isPrinted(pieces))) return [];
  const message =
    "This stack leaves out the text of --append-system-prompt or APPEND_SYSTEM.md. Add an append-system-prompt slot to keep it.";
  return [{ level: "warning", code: "addendum-dropped", message, path: ["mode"] }];
}

function sharesRole(last: AuthoredMessage, next: AuthoredMessage): boolean {
  return last.role === next.role && last.role !== "custom" && last.stretch === next.stretch;
}

function toEntries(messages: PlacedMessage[]): Plan["entries"] {
  const entries: Plan["entries"] = [];
  for (const message of messages) {
    if ("pieces" in message) {
      entries.push({ kind: "message", role: message.role, pieces: message.pieces, imagesFrom: message.imagesFrom });
      continue;
    }
    const { index, itemId, parts, rules, lead, withoutIds, original } = message;
    let range = entries.at(-1);
    if (range?.kind !== "range" || range.to !== index || range.itemId !== itemId) {
      entries.push((range = { kind: "range", from: index, to: index, itemId, patches: [] }));
    }
    range.to++;
    if (parts !== original.parts || lead || withoutIds) range.patches.push({ index, parts, rules, lead, withoutIds });
  }
  return entries;
}
