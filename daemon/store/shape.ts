import * as z from "zod";
import type { Finding } from "../../shared/diagnostics.ts";
import { isRecord, ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { OWN_FIELDS, type Stack, stackSchema } from "../../shared/stack-schema.ts";
import { quote } from "../../shared/text.ts";
import { checkSchema } from "./schema-check.ts";

/** Fills in what the earliest schema 1 files were allowed to leave out. */
export function withSchema1Defaults(file: Record<string, unknown>, stem: string): Record<string, unknown> {
  const complete = (item: unknown, index: number): unknown => {
    if (!isRecord(item)) return item;
    const kind = item.kind ?? (item.slot === undefined ? "block" : "slot");
    const id = typeof item.id === "number" ? String(item.id) : (item.id ?? `item-${index + 1}`);
    return { ...item, kind, id, ...(kind === "block" && item.file === undefined && { content: item.content ?? "" }) };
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
    ...items.map((item) => ownValue(item, "template") !== false && ownValue(item, "content")),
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

const entries = z.array(z.looseObject({ id: stackSchema.shape.id })).optional();
const partsSchema = z.looseObject({ items: entries, regex: z.looseObject({ rules: entries }).optional() });
const FORMAT_FIELDS = [...OWN_FIELDS, "schemaVersion"];

/** A stack that only sets a policy, say, needs no items. A file that sets nothing at all is no stack. */
function withItems(file: Record<string, unknown>): Record<string, unknown> {
  const setsSomething = Object.keys(stackSchema.shape).some((key) => key in file && !FORMAT_FIELDS.includes(key));
  return setsSomething ? { items: [], ...file } : file;
}

/** The rest of a file that extends another can be checked only after the merge, so its shape holds none of it. */
function checkHeading(file: Record<string, unknown>, stem: string): ReturnType<typeof checkShape> {
  const heading = Object.fromEntries(Object.entries(file).filter(([key]) => FORMAT_FIELDS.includes(key)));
  const { data, findings } = checkSchema(stackSchema, {
    ...(file.schemaVersion !== 2 && { id: stem }),
    ...heading,
    items: [],
  });
  const errors = checkSchema(partsSchema, file).findings.filter(({ level }) => level === "error");
  return { stack: errors.length ? undefined : data, findings: [...findings, ...errors] };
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
    const message = "This is a SillyTavern preset and no stack. Convert it with /preset import.";
    return { findings: [{ level: "error", code: "not-a-stack", message, path: [] }] };
  }
  const excess = checkSize(value);
  if (excess) return { findings: [excess] };
  if (value.extends !== undefined) return checkHeading(value, stem);
  const { schemaVersion = 1 } = value;
  const file = withItems(value);
  const { data, findings } = checkSchema(stackSchema, schemaVersion === 2 ? file : withSchema1Defaults(file, stem));
  if (schemaVersion !== 1 && schemaVersion !== 2) {
    const message = `${quote(schemaVersion)} is not a schema version, so the file is read as schema 1. Use the number 1 or 2.`;
    findings.push({ level: "warning", code: "schema-version", message, path: ["schemaVersion"] });
  }
  return { stack: data, findings };
}
