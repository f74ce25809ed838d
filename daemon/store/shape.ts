import type { Finding } from "../../shared/diagnostics.ts";
import { isRecord, ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { type Stack, stackSchema } from "../../shared/stack-schema.ts";
import { quote } from "../../shared/text.ts";
import { checkSchema } from "./schema-check.ts";

/** Fills in what the earliest schema 1 files were allowed to leave out. */
export function withSchema1Defaults(file: Record<string, unknown>, stem: string): Record<string, unknown> {
  const complete = (item: unknown, index: number): unknown => {
    if (!isRecord(item)) return item;
    const kind = item.kind ?? (item.slot === undefined ? "block" : "slot");
    const id = typeof item.id === "number" ? String(item.id) : (item.id ?? `item-${index + 1}`);
    return { ...item, kind, id, ...(kind === "block" && { content: item.content ?? "" }) };
  };
  return {
    ...file,
    schemaVersion: 1,
    id: file.id ?? stem,
    items: Array.isArray(file.items) ? file.items.map(complete) : file.items,
  };
}

/** Whatever makes a parser of any syntax build a node: a macro, a tag, an argument or a name marker. */
const MARKUP = /\{[{%]|::|<(?:user|bot|char|group)/gi;

function entriesOf(container: unknown): unknown[] {
  return typeof container === "object" && container ? Object.values(container) : [];
}

/** Counting is quick where checking and parsing are not, so this comes before both. */
function checkSize(file: Record<string, unknown>): Finding | undefined {
  const past = (limit: number, what: string): Finding => {
    const message = `The stack has more ${what} than the limit of ${limit.toLocaleString("en")}.`;
    return { level: "error", code: "size-limit", message, path: [] };
  };
  const [items, rules] = [entriesOf(file.items), entriesOf(ownValue(file.regex, "rules"))];
  if (items.length + rules.length > LIMITS.itemsPerStack) return past(LIMITS.itemsPerStack, "items and rules");
  const texts = [
    ...items.map((item) => ownValue(item, "content")),
    ...rules.flatMap((rule) => [ownValue(rule, "pattern"), ownValue(rule, "replace")]),
    // One syntax expands the macros in these.
    ...(file.syntax ? [file.variables, file.parameters].flatMap(entriesOf) : []),
  ];
  let macros = 0;
  for (const text of texts.filter((candidate) => typeof candidate === "string")) {
    MARKUP.lastIndex = 0;
    while (MARKUP.test(text)) {
      if (++macros > LIMITS.macrosPerStack) return past(LIMITS.macrosPerStack, "macros, tags and arguments");
    }
  }
  return undefined;
}

export function checkShape(value: unknown, stem: string): { stack?: Stack; findings: Finding[] } {
  if (!isRecord(value)) {
    return {
      findings: [
        { level: "error", code: "not-a-stack", message: 'A stack is an object with "id" and "items".', path: [] },
      ],
    };
  }
  if (!value.items && (value.prompts ?? value.prompt_order)) {
    const message = "This is a SillyTavern preset and no stack. Convert it with /preset import-silly.";
    return { findings: [{ level: "error", code: "not-a-stack", message, path: [] }] };
  }
  const excess = checkSize(value);
  if (excess) return { findings: [excess] };
  const { schemaVersion = 1 } = value;
  const { data, findings } = checkSchema(stackSchema, schemaVersion === 2 ? value : withSchema1Defaults(value, stem));
  if (schemaVersion !== 1 && schemaVersion !== 2) {
    const message = `${quote(schemaVersion)} is not a schema version, so the file is read as schema 1. Use the number 1 or 2.`;
    findings.push({ level: "warning", code: "schema-version", message, path: ["schemaVersion"] });
  }
  return { stack: data, findings };
}
