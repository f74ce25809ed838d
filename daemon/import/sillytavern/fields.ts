import * as z from "zod";
import { ForgeError } from "../../../shared/errors.ts";
import { formatDiagnostic } from "../../../shared/diagnostics.ts";
import type { JsonPath } from "../../../shared/json.ts";
import type { JsonDocument } from "../../store/json-document.ts";

/** Many tools write these files, and they put null for whatever they leave out. */
export function orDefault<Value, Fallback>(schema: z.ZodType<Value>, fallback: Fallback): z.ZodType<Value | Fallback> {
  return schema.nullish().transform((value) => value ?? fallback);
}

export const text = orDefault(z.union([z.string(), z.number().transform(String)], "must be text."), "");

/** As JavaScript reads it, which is all that SillyTavern does. */
export const truthy = z.unknown().optional().transform(Boolean);

export function list<Value>(element: z.ZodType<Value>): z.ZodType<Value[]> {
  return orDefault(z.array(element, "must be a list in [ ]."), []);
}

export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.object(shape, "must be an object in { }.");
}

/** Reads the part of a file at `path`, or refuses the file with the place of its first fault. */
export function readFields<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  document: JsonDocument,
  path: JsonPath = [],
): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const diagnostic = document.locate({
    level: "error",
    code: "invalid-value",
    message: `${issue?.message} Correct it, or export the file again.`,
    path: [...path, ...((issue?.path ?? []) as JsonPath)],
  });
  throw new ForgeError("BAD_REQUEST", formatDiagnostic(diagnostic), [diagnostic]);
}
