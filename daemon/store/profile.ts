/** An agent profile is another way to write a stack: one that extends its `promptStack`, and sets a model and a level. */
import { basename, dirname } from "node:path";
import * as z from "zod";
import type { Finding } from "../../shared/diagnostics.ts";
import { ownValue } from "../../shared/json.ts";
import { PORTABLE_ID, PROFILE_PREFIX } from "../../shared/selector.ts";
import { stackSchema } from "../../shared/stack-schema.ts";
import { PROFILE_FOLDER } from "../lifecycle/paths.ts";
import { checkSchema } from "./schema-check.ts";

export const PROFILE_HEADING = { schemaVersion: 1, type: "pi-forge.agent-profile" } as const;

const word = z.string().trim().min(1);
const { name, description, autoActivate, thinkingLevel } = stackSchema.shape;
const profileSchema = z.looseObject({
  schemaVersion: z.literal(PROFILE_HEADING.schemaVersion),
  type: z.literal(PROFILE_HEADING.type),
  id: word.regex(PORTABLE_ID, { error: 'is not an id. Use letters, digits, ".", "_" and "-".' }),
  name,
  description,
  autoActivate,
  model: z.looseObject({ provider: word, id: word }),
  thinkingLevel: thinkingLevel.unwrap(),
  promptStack: word.nullable(),
});

export function isProfileFile(file: string): boolean {
  return basename(dirname(file)) === PROFILE_FOLDER;
}

/** The stack file that says the same. Of a profile with errors there is only what tells which it is. */
export function profileAsStack(file: unknown, stem: string): { value: Record<string, unknown>; findings: Finding[] } {
  const { data, findings } = checkSchema(profileSchema, file);
  // A limit on tools that was passed over would leave them all on.
  for (const key of Object.keys(data ?? {}).filter((it) => !(it in profileSchema.shape) && it !== "$schema")) {
    const message = "is no setting of a profile. Put it in the stack that promptStack names.";
    findings.push({ level: "error", code: "unknown-key", path: [key], message });
  }
  const written = ownValue(file, "id");
  const id = PROFILE_PREFIX + (typeof written === "string" ? written.trim() : stem);
  if (!data) return { value: { id, autoActivate: ownValue(file, "autoActivate") }, findings };
  const value = {
    id,
    name: data.name,
    description: data.description,
    autoActivate: data.autoActivate,
    ...(data.promptStack ? { extends: data.promptStack } : { schemaVersion: 2, mode: "append", items: [] }),
    model: `${data.model.provider}/${data.model.id}`,
    thinkingLevel: data.thinkingLevel,
  };
  return { value, findings };
}
