import type { MacroInfo } from "../../../shared/module-api.ts";
import type { Piece } from "../../../shared/plan.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import type { MacroCall } from "../registry.ts";
import type { Scope } from "../scope.ts";
import type { Work } from "../work.ts";
import type { Condition, Expression, Node, Problem } from "./ast.ts";

export type ExpressionCheck = (expression: Expression, condition?: Condition) => Problem | undefined;

/** A front end to the evaluator: how text is parsed, and what its names mean. */
export interface Syntax {
  /** Throws a TemplateError if the block cannot be used; adds lesser troubles to `problems`. */
  parse(source: string, problems: Problem[]): Node[];
  /** The expression's value, or undefined if it has none. */
  resolve(expression: Expression, call: MacroCall, scope: Scope): Work<unknown>;
  /** What to print for an expression that has no value, or whose macro failed. */
  fallBack(expression: Expression, scope: Scope, failure?: string): string;
  /** Whether the name's value differs from turn to turn. */
  isVolatile(name: string): boolean;
  /** Everything that may stand between braces in this stack, for completion and hints. */
  names(stack: Stack, macros: MacroInfo[]): MacroInfo[];
  /** Prepares the load-time check of a stack's expressions. */
  checker(stack: Stack, macros: MacroInfo[], blocks: Node[][]): ExpressionCheck;
  /** A last pass over a block's output. */
  polish?(pieces: Piece[]): Piece[];
}
