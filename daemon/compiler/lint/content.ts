import type { Registrations } from "../../../shared/catalog.ts";
import type { Finding } from "../../../shared/diagnostics.ts";
import { type Facts, PI_SECTIONS } from "../../../shared/facts.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { SlotInfo } from "../../../shared/module-api.ts";
import { matchesPattern } from "../../../shared/policy.ts";
import { isBuiltInSlot } from "../../../shared/slot-options.ts";
import type { Item, Stack } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { quote } from "../../../shared/text.ts";
import { historySlots, isSlot } from "../items.ts";
import { visitExpressions } from "../template/ast.ts";
import { dialectOf, templateOf } from "../dialects/index.ts";
import { checkOptions } from "./options.ts";

/** The checks that depend on what is registered. Their errors cost a block, and the stack still loads. */
export function checkContent(stack: Stack, { macros, slots }: Registrations): Finding[] {
  const blocks = stack.items.filter((item) => item.kind === "block" && item.enabled);
  const check = dialectOf(stack).checker(
    stack,
    macros,
    blocks.map((item) => templateOf(stack, item).nodes),
  );
  const findings: Finding[] = [];
  const isFull = (): boolean => findings.length >= LIMITS.diagnosticsPerStack;
  for (const [index, item] of stack.items.entries()) {
    if (!item.enabled || isFull()) continue;
    if (item.kind === "slot") {
      findings.push(...checkSlot(item, index, slots));
      continue;
    }
    const path = ["items", index, "content"];
    const { nodes, problems } = templateOf(stack, item);
    findings.push(...problems.slice(0, LIMITS.diagnosticsPerStack).map((problem) => ({ ...problem, path })));
    visitExpressions(nodes, (expression, condition) => {
      const problem = isFull() ? undefined : check(expression, condition);
      if (problem) findings.push({ ...problem, path });
    });
  }
  return [...findings, ...adviseOnCache(stack)];
}

function checkSlot(item: Item, index: number, slots: SlotInfo[]): Finding[] {
  const name = item.slot ?? "";
  if (name === "pi-section") return checkSectionName(item, index);
  const slot = slots.find((candidate) => candidate.name === name);
  if (slot) return isBuiltInSlot(name) ? [] : checkOptions(item, index, slot.options ?? {}, "warning");
  const remedy =
    didYouMean(
      name,
      slots.map((known) => known.name),
    ) || " Load the module that registers it.";
  const message = `${quote(name)} is not a registered slot, so it is empty.${remedy}`;
  return [{ level: "warning", code: "unknown-slot", message, path: ["items", index, "slot"] }];
}

/** Any extension may add a section, so only a name that is close to one of Pi's is suspect. */
function checkSectionName({ options }: Item, index: number): Finding[] {
  const name = options?.name;
  const hint = typeof name === "string" && !PI_SECTIONS.includes(name) && didYouMean(name, PI_SECTIONS);
  if (!hint) return [];
  const message = `${quote(name)} is none of Pi's own sections.${hint}`;
  return [{ level: "warning", code: "unknown-section", message, path: ["items", index, "options", "name"] }];
}

/** Providers cache a request's prefix, so a value that changes early makes them read all that follows again. */
function adviseOnCache(stack: Stack): Finding[] {
  const [history] = historySlots(stack);
  const historyIndex = history ? stack.items.indexOf(history) : Infinity;
  const dialect = dialectOf(stack);
  return stack.items.flatMap((item, index): Finding[] => {
    const isHoisted = item.role === "system" && dialect.hoistsSystemItems;
    const standsBefore = isHoisted || (item.role && index < historyIndex && item.depth === undefined);
    if (!item.enabled || !standsBefore) return [];
    const advice = (what: string, field: string, span?: Finding["span"]): Finding => {
      const message = `${what} changes each turn and stands before the history, so the prompt cache misses. Move it to a user item after chat-history.`;
      return { level: "advice", code: "breaks-cache", message, path: ["items", index, field], span };
    };
    if (item.kind === "slot") {
      return (isSlot(item, "date") || isSlot(item, "date-cwd")) && item.options?.includeTime
        ? [advice("The time", "options")]
        : [];
    }
    const found: Finding[] = [];
    visitExpressions(templateOf(stack, item).nodes, ({ name, span }, condition) => {
      if (!found.length && !condition && dialect.isVolatile(name)) found.push(advice(`{{${name}}}`, "content", span));
    });
    return found;
  });
}

/** Allow patterns that match nothing in a Pi. A deny pattern may well name what is not installed. */
export function checkPatterns(stack: Stack, facts: Facts): Finding[] {
  const available = { tools: facts.toolCatalog, skills: facts.skills };
  return (["tools", "skills"] as const).flatMap((resource) => {
    const names = available[resource].map(({ name }) => name);
    return (stack[resource]?.allow ?? []).flatMap((pattern, index): Finding[] => {
      if (pattern === "*" || names.some((name) => matchesPattern(pattern, name))) return [];
      const message = `${quote(pattern)} matches none of this Pi's ${resource}.${didYouMean(pattern, names)}`;
      return [{ level: "warning", code: "unmatched-pattern", message, path: [resource, "allow", index] }];
    });
  });
}
