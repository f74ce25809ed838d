import type { Level, Span } from "../../../shared/diagnostics.ts";
import { LIMITS } from "../../../shared/limits.ts";

export interface TextNode {
  type: "text";
  text: string;
}

/** `{{name::arg}}` or `{{ some.path | filter }}` */
export interface Expression {
  type: "expression";
  name: string;
  args: Node[][];
  rawArgs: string[];
  filters: string[];
  raw: string;
  span: Span;
}

export interface Condition {
  subject: Expression;
  comparison?: { equal: boolean; to: string | null };
}

export interface IfNode extends Condition {
  type: "if";
  then: Node[];
  else: Node[];
}

export type Node = TextNode | Expression | IfNode;

export interface Problem {
  level: Level;
  code: string;
  message: string;
  span: Span;
}

/** Ends the parsing or rendering of one block. */
export class TemplateError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly span: Span,
  ) {
    super(message);
  }
}

export function checkNesting(depth: number, span: Span): void {
  if (depth <= LIMITS.nesting) return;
  throw new TemplateError("nesting-limit", `This is nested deeper than the limit of ${LIMITS.nesting}.`, span);
}

/** Visits every expression, those in arguments, conditions and both branches too. */
export function visitExpressions(nodes: Node[], visit: (expression: Expression, condition?: Condition) => void): void {
  for (const node of nodes) {
    if (node.type === "expression") {
      visit(node);
      for (const arg of node.args) visitExpressions(arg, visit);
    } else if (node.type === "if") {
      visit(node.subject, node);
      visitExpressions(node.then, visit);
      visitExpressions(node.else, visit);
    }
  }
}
