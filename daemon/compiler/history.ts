import { type HistoryMessage, isSummary, type Part, sizeOf } from "../../shared/conversation.ts";

/** A history message on its way into a request. Its lists are replaced, never edited: others share them. */
export interface HistoryView {
  index: number;
  original: HistoryMessage;
  role: string;
  parts: (Part | null)[];
  rules: string[];
  itemId?: string;
}

export const NO_RULES: string[] = [];

export interface HistoryOptions {
  includeLastUserMessage?: boolean;
  includeSummaries?: boolean;
  stripAssistantThinking?: boolean;
  toolMode?: "keep" | "drop";
  roles?: string[];
  maxMessages?: number;
  maxChars?: number;
}

export function viewsOf(
  conversation: HistoryMessage[],
  { from = 0, itemId }: { from?: number; itemId?: string } = {},
): HistoryView[] {
  return conversation.slice(from).map((original, offset) => ({
    index: from + offset,
    original,
    role: original.role,
    parts: original.parts,
    rules: NO_RULES,
    itemId,
  }));
}

export function selectHistory(all: HistoryView[], options: HistoryOptions): HistoryView[] {
  const { roles = [], maxMessages, maxChars } = options;
  const omitted = options.includeLastUserMessage === false ? all.findLast((view) => view.role === "user") : undefined;
  let views = all.filter(
    (view) =>
      view !== omitted &&
      !(options.includeSummaries === false && isSummary(view)) &&
      !(roles.length && !roles.includes(view.role)) &&
      !(options.toolMode === "drop" && view.role === "toolResult"),
  );
  if (options.toolMode === "drop") views = withoutParts(views, (part) => part.type === "toolCall");
  if (options.stripAssistantThinking) views = withoutParts(views, (part) => part.type === "thinking");
  const uncut = views.length;
  if (maxMessages) views = views.slice(-maxMessages);
  if (maxChars) views = newestThatFit(views, maxChars);
  // An untouched history stays as Pi has it: Pi itself answers the calls that an abort left open.
  return roles.length || views.length < uncut ? repairToolPairs(views) : views;
}

/** Removes parts, and the messages that this empties. */
function withoutParts(views: HistoryView[], unwanted: (part: Part, view: HistoryView) => boolean): HistoryView[] {
  return views.filter((view) => {
    if (!view.parts.some((part) => part && unwanted(part, view))) return true;
    view.parts = view.parts.map((part) => (part && unwanted(part, view) ? null : part));
    return view.parts.some((part) => part && !(part.type === "text" && part.chars === 0));
  });
}

function newestThatFit(views: HistoryView[], maxChars: number): HistoryView[] {
  let chars = 0;
  const overflowing = views.findLastIndex((view) => (chars += sizeOf(view.parts)) > maxChars);
  return views.slice(Math.min(overflowing + 1, views.length - 1));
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
