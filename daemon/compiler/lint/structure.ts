import type { Finding, Level } from "../../../shared/diagnostics.ts";
import { PI_SECTIONS } from "../../../shared/facts.ts";
import type { JsonPath } from "../../../shared/json.ts";
import { meansNoStack, PORTABLE_ID, PROFILE_PREFIX } from "../../../shared/selector.ts";
import { isBuiltInSlot, SLOT_OPTIONS } from "../../../shared/slot-options.ts";
import type { Item, Stack } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { quote } from "../../../shared/text.ts";
import { dialectOf } from "../dialects/index.ts";
import { historySlots, isSlot } from "../items.ts";
import { checkOptions } from "./options.ts";
import { checkPolicies } from "./policy.ts";
import { checkRule } from "./rules.ts";
import { checkSecrets } from "./secrets.ts";
import { checkWhen } from "./when.ts";

type Report = (level: Level, code: string, path: JsonPath, message: string) => void;

/** The checks that need nothing but the stack. An error from here keeps it from loading. */
export function checkStructure(stack: Stack): Finding[] {
  const findings: Finding[] = [];
  const report: Report = (level, code, path, message) => void findings.push({ level, code, path, message });
  const rules = stack.regex?.rules ?? [];
  checkId(stack, report);
  checkValues(stack, report);
  checkUnique(stack.items, ["items"], report);
  checkUnique(rules, ["regex", "rules"], report);
  checkItems(stack, report);
  return [
    ...findings,
    ...checkPolicies(stack),
    ...checkSecrets(stack),
    ...stack.items.flatMap(checkWhen),
    ...stack.items.flatMap((item, index) =>
      item.kind === "slot" && item.slot && isBuiltInSlot(item.slot)
        ? checkOptions(item, index, SLOT_OPTIONS[item.slot], "error")
        : [],
    ),
    ...rules.flatMap((rule, index) => checkRule(rule, ["regex", "rules", index], stack.schemaVersion)),
  ];
}

function checkId({ id, schemaVersion }: Stack, report: Report): void {
  if (meansNoStack(id)) {
    report("error", "reserved-id", ["id"], `"${id}" is the word for no stack. Choose another id.`);
  } else if (!PORTABLE_ID.test(id.replace(PROFILE_PREFIX, ""))) {
    // Early schema 1 files had free-form ids. They still load, unless the id looks like a path or a selector.
    const level = schemaVersion === 1 && !/[/\\:\p{Cc}]/u.test(id) ? "warning" : "error";
    report(level, "invalid-id", ["id"], `${quote(id)} is not a portable id. Use letters, digits, ".", "_" and "-".`);
  }
}

function checkValues(stack: Stack, report: Report): void {
  const [own, other] =
    stack.schemaVersion === 2 ? (["parameters", "variables"] as const) : (["variables", "parameters"] as const);
  if (stack[other])
    report(
      "warning",
      "wrong-schema-field",
      [other],
      `is ignored in schema ${stack.schemaVersion}. Use ${own}, or set schemaVersion to ${stack.schemaVersion === 2 ? 1 : 2}.`,
    );
  if (stack.capabilities !== undefined) report("warning", "no-effect", ["capabilities"], "is kept, but has no effect.");
}

function checkUnique(entries: { id: string }[], path: JsonPath, report: Report): void {
  const seen = new Set<string>();
  for (const [index, { id }] of entries.entries()) {
    if (seen.has(id))
      report("error", "duplicate-id", [...path, index, "id"], `${quote(id)} is used twice. Give each its own id.`);
    seen.add(id);
  }
}

function canBeKept(stack: Stack, item: Item, hoistsSystemItems: boolean): boolean {
  const [history] = historySlots(stack);
  const follows = history !== undefined && stack.items.indexOf(history) < stack.items.indexOf(item);
  return (
    !(item.role === "system" && hoistsSystemItems) &&
    !isSlot(item, "chat-history") &&
    (follows || item.depth !== undefined)
  );
}

function checkItems(stack: Stack, report: Report): void {
  const expanding = historySlots(stack);
  const { hoistsSystemItems, historyCanBeOff } = dialectOf(stack);
  let afterMessages = false;
  for (const [index, item] of stack.items.entries()) {
    const at = (...fields: string[]): JsonPath => ["items", index, ...fields];
    const required = item.kind === "block" ? "content" : "slot";
    if ((item[required] ?? (item.kind === "block" ? item.file : undefined)) === undefined)
      report("error", "missing-field", at(), `A ${item.kind} needs "${required}".`);
    const isHistory = isSlot(item, "chat-history");
    if (isHistory && !expanding.length && !historyCanBeOff) {
      report(
        "warning",
        "history-still-sent",
        at("enabled"),
        'Without a chat-history the whole history is sent, after the other items. To send none, enable it with the option "maxMessages": 1, and set context.followUps to "keep-layout".',
      );
    }
    if (!item.enabled) continue;
    if (isSlot(item, "pi-section")) checkSectionName(item.options?.name, at("options", "name"), report);
    if (isHistory && !expanding.includes(item)) {
      report(
        "warning",
        "duplicate-history",
        at(),
        "Only the first chat-history expands. Set context.allowDuplicateChatHistory to repeat it.",
      );
    }
    if (isHistory && item.role === "system") {
      report("warning", "history-role", at("role"), "has no effect: the history is always sent as messages.");
    } else if (!isHistory && !item.role) {
      report("warning", "missing-role", at(), "This item has no role, so it is not sent. Add one.");
    } else if (item.role === "system" && afterMessages && hoistsSystemItems) {
      report(
        "warning",
        "late-system-item",
        at("role"),
        "A system item joins the system prompt wherever it stands. Make it a user item to keep its place.",
      );
    }
    if (item.depth !== undefined && (isHistory || (item.role === "system" && hoistsSystemItems))) {
      report("warning", "depth-unused", at("depth"), "applies only to user, assistant and custom messages.");
    }
    if (item.keep && !item.when && !canBeKept(stack, item, hoistsSystemItems)) {
      report(
        "warning",
        "keep-unused",
        at("keep"),
        "applies only to a message that stands after the chat-history, or has a depth.",
      );
    }
    const { step, maxMessages, maxChars, keepToolResults } = (isHistory && item.options) || {};
    if (step && !(maxMessages ?? maxChars ?? keepToolResults)) {
      report(
        "warning",
        "step-unused",
        at("options", "step"),
        "has no effect without maxMessages, maxChars or keepToolResults.",
      );
    }
    afterMessages ||=
      isHistory || (item.role !== undefined && item.role !== "system" && item.depth === undefined && !item.when);
  }
}

/** Any extension may add a section, so only a name that is close to one of Pi's is suspect. */
function checkSectionName(name: unknown, path: JsonPath, report: Report): void {
  const hint = typeof name === "string" && !PI_SECTIONS.includes(name) && didYouMean(name, PI_SECTIONS);
  if (hint) report("warning", "unknown-section", path, `${quote(name)} is none of Pi's own sections.${hint}`);
}
