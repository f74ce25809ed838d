import type { Registrations } from "../../../shared/catalog.ts";
import type { Finding } from "../../../shared/diagnostics.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { MacroInfo, SlotInfo } from "../../../shared/module-api.ts";
import { isBuiltInSlot } from "../../../shared/slot-options.ts";
import type { Item, Stack } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { quote } from "../../../shared/text.ts";
import { isGreetingItem } from "../greeting.ts";
import { historySlots, isSlot } from "../items.ts";
import { type Problem, visitExpressions } from "../template/ast.ts";
import { dialectOf, homeOf, templateOf } from "../dialects/index.ts";
import type { ExpressionCheck } from "../dialects/dialect.ts";
import { checkOptions } from "./options.ts";

/** The checks that parse templates or depend on what is registered. A stack that fails them can still be saved and previewed. */
export function checkContent(stack: Stack, { macros, slots }: Registrations): Finding[] {
  return [
    ...checkTemplates(stack, macros, () => true),
    ...stack.items.flatMap((item, index) =>
      item.enabled && item.kind === "slot" ? checkSlot(item, index, slots) : [],
    ),
    ...adviseOnCache(stack),
  ];
}

/** The errors that keep a version of a stack from coming into force. */
export function templateErrors(stack: Stack, macros: MacroInfo[]): Finding[] {
  return checkTemplates(stack, macros, (item) => !item.optional).filter(({ level }) => level === "error");
}

function checkTemplates(stack: Stack, macros: MacroInfo[], counts: (item: Item) => boolean): Finding[] {
  const blocks = [...stack.items.entries()].filter(([, item]) => item.kind === "block" && item.enabled);
  const templates = blocks.map(([, item]) => templateOf(stack, item).nodes);
  const checks = new Map<unknown, ExpressionCheck>();
  const findings: Finding[] = [];
  // Each finding costs a search for a near miss. An error that lies past this limit stops the request when it runs.
  const isFull = (): boolean => findings.length >= LIMITS.diagnosticsPerStack;
  for (const [index, item] of blocks.filter(([, block]) => counts(block))) {
    const report = (problem: Problem | undefined): void => {
      if (!problem) return;
      const outcome =
        item.optional && problem.level === "error" ? " The item is optional, so the stack still runs." : "";
      findings.push({ ...problem, message: problem.message + outcome, path: ["items", index, "content"] });
    };
    const home = homeOf(stack, item);
    const check = checks.get(item.$home) ?? dialectOf(home).checker(home, macros, templates);
    checks.set(item.$home, check);
    const { nodes, problems } = templateOf(stack, item);
    for (const problem of problems) if (problem.level === "error" || !isFull()) report(problem);
    visitExpressions(nodes, (expression, condition) => report(isFull() ? undefined : check(expression, condition)));
  }
  return findings;
}

function checkSlot(item: Item, index: number, slots: SlotInfo[]): Finding[] {
  const name = item.slot ?? "";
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

/** Providers cache a request's prefix, so a value that changes early makes them read all that follows again. */
function adviseOnCache(stack: Stack): Finding[] {
  const [history] = historySlots(stack);
  const historyIndex = history ? stack.items.indexOf(history) : Infinity;
  const dialect = dialectOf(stack);
  return stack.items.flatMap((item, index): Finding[] => {
    const isHoisted = item.role === "system" && dialect.hoistsSystemItems;
    const standsBefore = isHoisted || (item.role && index < historyIndex && item.depth === undefined);
    if (!item.enabled || item.when || isGreetingItem(item) || !standsBefore) return [];
    const advice = (what: string, field: string, span?: Finding["span"]): Finding => {
      const message = `${what} changes each turn and stands before the history, so the prompt cache misses. Move it to a user item after chat-history, with "keep": true.`;
      return { level: "advice", code: "breaks-cache", message, path: ["items", index, field], span };
    };
    if (item.kind === "slot") {
      return (isSlot(item, "date") || isSlot(item, "date-cwd")) && item.options?.includeTime
        ? [advice("The time", "options")]
        : [];
    }
    const found: Finding[] = [];
    visitExpressions(templateOf(stack, item).nodes, ({ name, span }, condition) => {
      if (!found.length && !condition && dialectOf(homeOf(stack, item)).isVolatile(name))
        found.push(advice(`{{${name}}}`, "content", span));
    });
    return found;
  });
}
