import type { MacroInfo } from "../../../shared/module-api.ts";
import type { Piece, RenderedItem } from "../../../shared/plan.ts";
import type { Item, Stack } from "../../../shared/stack-schema.ts";
import type { PlacedMessage } from "../placed.ts";
import { trimPieces } from "../pieces.ts";
import type { Condition, Expression, Node, Problem } from "../template/ast.ts";
import type { Language } from "../template/evaluator.ts";

export type ExpressionCheck = (expression: Expression, condition?: Condition) => Problem | undefined;

/** Each item's output, by the item's id. */
export type Outputs = Map<string, RenderedItem>;

/** How a dialect turns its items into a request. */
export interface LayoutHabits {
  /** A system item joins the system prompt wherever it stands, and its macros run before those of any message. */
  hoistsSystemItems: boolean;
  /** A stack with no system text of its own gets Pi's. */
  fallsBackOnPi: boolean;
  /** A stack whose chat-history slots are all disabled sends no history. */
  historyCanBeOff: boolean;
  /** A system item's output, as the system prompt takes it. */
  systemText(pieces: Piece[]): Piece[];
  /** A first pass over the items. It may move text between their outputs. */
  beforeLayout(items: Item[], outputs: Outputs): Item[];
  /** A last pass over the messages, after the rules. */
  afterLayout(messages: PlacedMessage[]): PlacedMessage[];
}

/** All that differs between the syntaxes. */
export interface Dialect extends Language, LayoutHabits {
  /** Everything that may stand between braces in this stack, for completion and hints. */
  names(stack: Stack, macros: MacroInfo[]): MacroInfo[];
  /** Prepares the load-time check of a stack's expressions. */
  checker(stack: Stack, macros: MacroInfo[], blocks: Node[][]): ExpressionCheck;
  /** Whether a text may print the model's last reply. */
  readsReply(source: string): boolean;
  /** Macros also run in what the user types: messages and the author's note. */
  expandsTyped: boolean;
}

/** What schemas 1 and 2 have in common. */
export const NATIVE_HABITS: LayoutHabits & Pick<Dialect, "readsReply" | "expandsTyped"> = {
  hoistsSystemItems: true,
  fallsBackOnPi: true,
  historyCanBeOff: false,
  systemText: trimPieces,
  beforeLayout: (items) => items,
  afterLayout: (messages) => messages,
  readsReply: () => false,
  expandsTyped: false,
};
