import type { HistoryMessage, Part } from "./conversation.ts";
import type { Finding } from "./diagnostics.ts";
import type { DeclaredTool } from "./facts.ts";
import type { KeptMessage } from "./kept.ts";
import type { LoreReport } from "./lore.ts";
import type { SamplingValues } from "./sampling.ts";
import type { Item, Role, Rule } from "./stack-schema.ts";

/** A run of text and where it came from. A piece with no origin is a separator. */
export interface Piece {
  text: string;
  itemId?: string;
  macro?: string;
  /** The section of Pi's prompt that this is. */
  section?: string;
  /** The name of the secret whose placeholder this is. */
  secret?: string;
  /** The rules that changed it. */
  rules?: string[];
}

export function joinPieces(pieces: readonly Piece[]): string {
  return pieces.map((piece) => piece.text).join("");
}

/** A history message as it is sent: its parts in their places, and null for each that was removed. */
export interface Patch {
  index: number;
  parts: (Part | null)[];
  rules: string[];
  /** Text that opens the message. */
  lead?: Piece[];
  /** The provider's own ids are left out, since they refer to reasoning that is not sent. */
  withoutIds?: boolean;
}

/** The history messages `from` up to, but without, `to`. The patches are in the same order. */
export interface RangeEntry<PatchForm = Patch> {
  kind: "range";
  from: number;
  to: number;
  itemId?: string;
  patches: PatchForm[];
}

export function forEachInRange<Message, PatchForm extends { index: number }>(
  { from, to, patches }: RangeEntry<PatchForm>,
  conversation: Message[],
  visit: (message: Message, patch: PatchForm | undefined, index: number) => void,
): void {
  let next = 0;
  conversation.slice(from, to).forEach((message, offset) => {
    visit(message, patches[next]?.index === from + offset ? patches[next++] : undefined, from + offset);
  });
}

export interface MessageEntry {
  kind: "message";
  role: Exclude<Role, "system">;
  pieces: Piece[];
  /** The history message whose images go with this one. */
  imagesFrom?: number;
}

export interface RuleCount {
  ruleId: string;
  matches: number;
  changed: number;
}

/** One whole request. Pi applies its entries, and `describe` tells it to people. */
export interface Plan {
  /** What the ranges and patches refer to. */
  conversation: HistoryMessage[];
  tools: DeclaredTool[];
  /** The text that the request starts with. */
  system: Piece[];
  /** The provider gets Pi's later system messages where they stand, and not folded into `system`. */
  sendsUpdates: boolean;
  /** Every message in its order, system messages included. */
  entries: (RangeEntry | MessageEntry)[];
  /** The messages, counted through all entries, at which a provider that needs to be told should cache. */
  cacheMarks: number[];
  /** Those of the stack's values that the model takes. */
  sampling?: SamplingValues;
  /** The turn's copies that are to stay in the conversation. */
  kept: KeptMessage[];
  ruleCounts: RuleCount[];
  lore?: LoreReport;
}

export interface RenderedItem {
  itemId: string;
  pieces: Piece[];
  /** The item prints the user's last message. */
  quotesUser?: boolean;
}

/** The output of a turn's macros. Every request of the turn is laid out from it, so that none runs twice. */
export interface RenderedTurn {
  items: RenderedItem[];
  /** Items that only this turn has: lore that stands in the history. */
  added?: Item[];
  lore?: LoreReport;
  /** The fields of rules that hold macros. */
  rules?: (Partial<Rule> & Pick<Rule, "id">)[];
  findings: Finding[];
}

/** Adds to the totals of each rule. */
export function addCounts(totals: Map<string, RuleCount>, counts: RuleCount[]): void {
  for (const count of counts) {
    const total = totals.get(count.ruleId);
    if (total) {
      total.matches += count.matches;
      total.changed += count.changed;
    } else {
      totals.set(count.ruleId, { ...count });
    }
  }
}
