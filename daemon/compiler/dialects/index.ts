import type { Item, ItemHome, Stack } from "../../../shared/stack-schema.ts";
import { type Node, type Problem, TemplateError } from "../template/ast.ts";
import { schema1 } from "./schema1.ts";
import { schema2 } from "./schema2.ts";
import { sillyTavern } from "./sillytavern/dialect.ts";
import type { Dialect } from "./dialect.ts";

export interface Template {
  /** Empty if the block does not parse. */
  nodes: Node[];
  problems: Problem[];
}

const parsed = new WeakMap<Item, Template>();

/** The dialect of rules and lorebooks, which move between stacks of any syntax. */
export const PORTABLE_DIALECT: Dialect = sillyTavern;

export function dialectOf(stack: Stack): Dialect {
  if (stack.syntax === "sillytavern") return sillyTavern;
  return stack.schemaVersion === 2 ? schema2 : schema1;
}

/** The stack as an item's text sees it. Each item keeps the syntax of the file that it was written in. */
export function homeOf(stack: Stack, item: Item): Stack {
  return item.$home ? { ...stack, ...(item.$home as ItemHome) } : stack;
}

export function blockFailure({ code, message, span }: TemplateError): Problem {
  return { level: "error", code, message, span };
}

export function parseTemplate(dialect: Dialect, source: string): Template {
  const problems: Problem[] = [];
  try {
    return { nodes: dialect.parse(source, problems), problems };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return { nodes: [], problems: [blockFailure(error)] };
  }
}

/** A block's template, parsed once for as long as its stack is loaded. */
export function templateOf(stack: Stack, item: Item): Template {
  const text = item.content ?? "";
  if (item.template === false) return { nodes: [{ type: "text", text }], problems: [] };
  const template = parsed.get(item) ?? parseTemplate(dialectOf(homeOf(stack, item)), text);
  parsed.set(item, template);
  return template;
}
