import { type HistoryMessage, isSummary, type Part, sizeOf } from "../../shared/conversation.ts";
import type { Patch } from "../../shared/plan.ts";
import { countOf } from "../../shared/text.ts";

/** A history message on its way into a request. Its lists are replaced, never edited: others share them. */
export interface HistoryView extends Patch {
  original: HistoryMessage;
  role: string;
  itemId?: string;
}

const NO_RULES: string[] = [];

export interface HistoryOptions {
  includeLastUserMessage?: boolean;
  includeSummaries?: boolean;
  stripAssistantThinking?: boolean;
  toolMode?: "keep" | "drop";
  roles?: string[];
  maxMessages?: number;
  maxChars?: number;
  keepToolResults?: number;
  step?: number;
}

export function viewOf(original: HistoryMessage, index: number, itemId?: string): HistoryView {
  return { index, original, role: original.role, parts: original.parts, rules: NO_RULES, itemId };
}

/** Pi's system messages are no part of the history: no option, depth or message rule counts them. */
export function viewsOf(
  conversation: HistoryMessage[],
  { from = 0, to = conversation.length, itemId }: { from?: number; to?: number; itemId?: string } = {},
): HistoryView[] {
  return conversation
    .slice(from, to)
    .map((original, offset) => viewOf(original, from + offset, itemId))
    .filter(({ role }) => role !== "system");
}

export function selectHistory(all: HistoryView[], options: HistoryOptions, usersMessage: number): HistoryView[] {
  const { roles = [] } = options;
  const omitted = options.includeLastUserMessage === false ? usersMessage : undefined;
  let views = all.filter(
    (view) =>
      view.index !== omitted &&
      !(options.includeSummaries === false && isSummary(view)) &&
      !(roles.length && !roles.includes(view.role)) &&
      !(options.toolMode === "drop" && view.role === "toolResult"),
  );
  if (options.toolMode === "drop") views = withoutParts(views, (part) => part.type === "toolCall");
  if (options.stripAssistantThinking) views = withoutParts(views, (part) => part.type === "thinking");
  const uncut = views.length;
  views = views.slice(windowStart(views, options));
  // An untouched history stays as Pi has it: Pi itself answers the calls that an abort left open.
  return roles.length || views.length < uncut ? repairToolPairs(views) : views;
}

/** Removes parts, with the thinking that led to them. Returns false if that leaves the message with nothing to say. */
export function removeParts(view: HistoryView, unwanted: (part: Part) => boolean): boolean {
  if (!view.parts.some((part) => part && unwanted(part))) return true;
  const says = (part: Part | null): boolean => part !== null && !(part.type === "text" && part.chars === 0);
  const kept = view.parts.map((part) => (part && unwanted(part) ? null : part));
  const leadsSomewhere = (at: number): boolean =>
    says(kept[view.original.parts.findIndex((part, index) => index > at && part.type !== "thinking")] ?? null);
  view.parts = kept.map((part, index) => (part?.type === "thinking" && !leadsSomewhere(index) ? null : part));
  return view.parts.some(says);
}

function withoutParts(views: HistoryView[], unwanted: (part: Part) => boolean): HistoryView[] {
  return views.filter((view) => removeParts(view, unwanted));
}

/** Providers refuse an id that comes twice, so a message that was already placed repeats only its text. */
export function withoutRepeats(views: HistoryView[], placed: Set<number>): HistoryView[] {
  const fresh = views.filter((view) => {
    if (!placed.has(view.index)) return true;
    view.withoutIds = view.role === "assistant";
    return view.role !== "toolResult" && removeParts(view, ({ type }) => type === "toolCall" || type === "thinking");
  });
  for (const { index } of views) placed.add(index);
  return repairToolPairs(fresh);
}

/** The start moves a whole step when it must, so the limits hold and the requests in between extend one another. */
function windowStart(views: HistoryView[], { maxMessages = Infinity, maxChars, step = 1 }: HistoryOptions): number {
  let chars = 0;
  const overflowing = maxChars ? views.findLastIndex((view) => (chars += sentSize(view)) > maxChars) : -1;
  const earliest = Math.max(views.length - maxMessages, overflowing + 1);
  const stride = Math.min(step, maxMessages);
  return Math.min(Math.ceil(earliest / stride) * stride, views.length - 1);
}

function sentSize({ parts, lead }: HistoryView): number {
  return sizeOf(parts) + (lead?.[0]?.text.length ?? 0);
}

/**
 * Where `keepToolResults` cuts, now and before its last step, as indexes of the oldest result that is sent whole.
 * It counts through the whole conversation, so it also moves inside a turn. A result is seen once before it goes.
 */
export function resultCuts(
  conversation: HistoryMessage[],
  { keepToolResults, step = 1 }: HistoryOptions = {},
): number[] {
  if (!keepToolResults) return [];
  const results = conversation.flatMap(({ role }, index) => (role === "toolResult" ? index : []));
  const lastReply = conversation.findLastIndex(({ role }) => role === "assistant");
  const old = Math.min(results.length - keepToolResults, results.filter((index) => index < lastReply).length);
  const masked = Math.floor(Math.max(old, 0) / step) * step;
  return [results[masked], results[masked - step]].filter((index) => index !== undefined);
}

export function maskResults(views: HistoryView[], [cut = 0]: number[], slotId?: string): HistoryView[] {
  for (const view of views) {
    if (view.index >= cut) break;
    if (view.role !== "toolResult") continue;
    const text = `[This old result of ${countOf(sizeOf(view.parts), "character")} is left out. Call the tool again if you need it.]`;
    [view.lead, view.parts] = [[{ text, itemId: slotId }], view.parts.map(() => null)];
  }
  return views;
}

/** Pairs by position as well as by id, since some providers use the same ids in every reply. */
function repairToolPairs(views: HistoryView[]): HistoryView[] {
  const answered = new Set<Part>();
  let calls: (Part | null)[] = [];
  const withoutOrphans = views.filter((view) => {
    if (view.role === "assistant") calls = view.parts;
    if (view.role !== "toolResult") return true;
    const call = calls.find(
      (part) => part?.type === "toolCall" && part.id === view.original.toolCallId && !answered.has(part),
    );
    if (call) answered.add(call);
    return Boolean(call);
  });
  return withoutParts(withoutOrphans, (part) => part.type === "toolCall" && !answered.has(part));
}

/** The position `depth` messages before the end, moved back so that it never parts a tool call from its results. */
export function positionAtDepth(views: { role: string }[], depth: number): number {
  let position = Math.max(views.length - depth, 0);
  while (position > 0 && views[position]?.role === "toolResult") position--;
  return position;
}
