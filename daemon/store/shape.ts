import * as z from "zod";
import type { Finding } from "../../shared/diagnostics.ts";
import { isRecord, type JsonPath } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { type Stack, stackSchema } from "../../shared/stack-schema.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { listOf, quote } from "../../shared/text.ts";

const TYPE_NAMES: Record<string, string> = {
  string: "text in double quotes",
  boolean: "true or false, without quotes",
  number: "a number",
  int: "a whole number",
  array: "a list in [ ]",
  object: "an object in { }",
  record: "an object in { }",
};

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small")
    return issue.origin === "string" ? "must not be empty." : `must be ${issue.minimum} or more.`;
  if (issue.code === "invalid_value")
    return `${quote(issue.input)} is not valid here. Use ${issue.values.join(" or ")}.`;
  if (issue.code !== "invalid_type") return undefined;
  const wanted = TYPE_NAMES[issue.expected] ?? issue.expected;
  return issue.input === undefined
    ? `is missing. Add ${wanted}.`
    : `${quote(issue.input)} is not valid here. Use ${wanted}.`;
}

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

/** Unknown keys are kept, but one that is close to a known key is likely a slip that turns a setting off. */
function nearMisses(schema: z.core.$ZodType, value: unknown, path: JsonPath): Finding[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return nearMisses(schema.unwrap(), value, path);
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.flatMap((element, index) => nearMisses(schema.element, element, [...path, index]));
  }
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return [];
  const shape = schema.shape as Record<string, z.ZodType>;
  return Object.entries(value).flatMap(([key, child]): Finding[] => {
    if (Object.hasOwn(shape, key)) return nearMisses(shape[key] as z.ZodType, child, [...path, key]);
    // A policy holds no metadata, and one that is not understood restricts nothing.
    const isPolicy = path[0] === "tools" || path[0] === "skills";
    const hint = didYouMean(key, Object.keys(shape)) || (isPolicy && ` Use ${listOf(Object.keys(shape))}.`);
    if (!hint) return [];
    const message = `${quote(key)} has no effect.${hint}`;
    return [{ level: "warning", code: "unknown-key", message, path: [...path, key] }];
  });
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
  const findings = nearMisses(stackSchema, value, []);
  const { schemaVersion = 1 } = value;
  if (schemaVersion !== 1 && schemaVersion !== 2) {
    const message = `${quote(schemaVersion)} is not a schema version, so the file is read as schema 1. Use the number 1 or 2.`;
    findings.push({ level: "warning", code: "schema-version", message, path: ["schemaVersion"] });
  }
  const result = stackSchema.safeParse(schemaVersion === 2 ? value : withSchema1Defaults(value, stem), {
    error: describeIssue,
  });
  const errors = (result.error?.issues ?? [])
    .slice(0, LIMITS.diagnosticsPerStack)
    .map(({ message, path }): Finding => ({ level: "error", code: "invalid-value", message, path: path as JsonPath }));
  return { stack: result.data, findings: [...errors, ...findings] };
}
