import * as z from "zod";
import type { Finding } from "../../shared/diagnostics.ts";
import { isRecord, type JsonPath, ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { SLOT_OPTIONS } from "../../shared/slot-options.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { listOf, quote } from "../../shared/text.ts";

type Shape = Record<string, z.core.$ZodType>;

const UNKNOWN_KEYS_CHECKED = 10_000;

const TYPE_NAMES: Record<string, string> = {
  string: "text in double quotes",
  boolean: "true or false, without quotes",
  number: "a number",
  int: "a whole number",
  array: "a list in [ ]",
  object: "an object in { }",
  record: "an object in { }",
};

/** What other tools call a setting, too far from our name to count as a slip. */
const SYNONYMS: Record<string, string> = {
  replacement: "replace",
  replaceString: "replace",
  disabled: "enabled",
  text: "content",
};

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small")
    return issue.origin === "string" ? "must not be empty." : `must be ${issue.minimum} or more.`;
  if (issue.code === "too_big" && issue.origin === "number") return `must be ${issue.maximum} or less.`;
  if (issue.code === "invalid_value")
    return `${quote(issue.input)} is not valid here. Use ${issue.values.join(" or ")}.`;
  if (issue.code !== "invalid_type") return undefined;
  const wanted = TYPE_NAMES[issue.expected] ?? issue.expected;
  return issue.input === undefined
    ? `is missing. Add ${wanted}.`
    : `${quote(issue.input)} is not valid here. Use ${wanted}.`;
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? unwrap(schema.unwrap()) : schema;
}

function shapeOf(schema: z.core.$ZodType): Shape {
  const inner = unwrap(schema);
  return inner instanceof z.ZodObject ? inner.shape : {};
}

/** The fields of `owner` in which `key` would have an effect. */
function homesOf(key: string, shape: Shape, owner: Record<string, unknown>): string[] {
  const isSlotOption = typeof owner.slot === "string" && ownValue(ownValue(SLOT_OPTIONS, owner.slot), key);
  if (isSlotOption) return ["options"];
  return Object.entries(shape).flatMap(([name, field]) => (Object.hasOwn(shapeOf(field), key) ? [name] : []));
}

function remedyFor(key: string, shape: Shape, owner: Record<string, unknown>): string {
  const known = Object.keys(shape);
  const homes = homesOf(key, shape, owner);
  if (homes.length) return ` Move it into ${listOf(homes)}.`;
  const synonym = ownValue(SYNONYMS, key) as string | undefined;
  // A policy holds no metadata, and one that is not understood restricts nothing.
  return didYouMean(synonym ?? key, known) || ("deny" in shape ? ` Use ${listOf(known)}.` : "");
}

/** Unknown keys are kept, but one that is close to a known key, or one level off, leaves a setting unset. */
function strayKeys(schema: z.core.$ZodType, value: unknown): Finding[] {
  const unknown = [...unknownKeys(schema, value, [])].slice(0, UNKNOWN_KEYS_CHECKED);
  return unknown.flatMap(({ key, shape, owner, path }): Finding[] => {
    const remedy = remedyFor(key, shape, owner);
    const message = `${quote(key)} has no effect.${remedy}`;
    return remedy ? [{ level: "warning", code: "unknown-key", message, path: [...path, key] }] : [];
  });
}

function* unknownKeys(
  schema: z.core.$ZodType,
  value: unknown,
  path: JsonPath,
): Generator<{ key: string; shape: Shape; owner: Record<string, unknown>; path: JsonPath }> {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray && Array.isArray(value)) {
    for (const [index, element] of value.entries()) yield* unknownKeys(inner.element, element, [...path, index]);
  }
  if (!(inner instanceof z.ZodObject) || !isRecord(value)) return;
  const shape = shapeOf(inner);
  for (const [key, child] of Object.entries(value)) {
    const field = ownValue(shape, key) as z.core.$ZodType | undefined;
    if (field) yield* unknownKeys(field, child, [...path, key]);
    else yield { key, shape, owner: value, path };
  }
}

/** Checks a hand-written file's value against its schema, in words that say what to write instead. */
export function checkSchema<Data>(schema: z.ZodType<Data>, value: unknown): { data?: Data; findings: Finding[] } {
  let parsed: z.ZodSafeParseResult<Data>;
  try {
    parsed = schema.safeParse(value, { error: describeIssue });
  } catch (error) {
    // zod passes its issues as one call's arguments, which overflows the stack at some 100,000.
    if (!(error instanceof RangeError)) throw error;
    return {
      findings: [{ level: "error", code: "invalid-value", message: "Too many values are wrong to list.", path: [] }],
    };
  }
  const { data, error } = parsed;
  const errors = (error?.issues ?? [])
    .slice(0, LIMITS.diagnosticsPerStack)
    .map(({ message, path }): Finding => ({ level: "error", code: "invalid-value", message, path: path as JsonPath }));
  return { data, findings: [...errors, ...strayKeys(schema, value)] };
}
