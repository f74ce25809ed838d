import * as z from "zod";
import { isRecord, ownValue } from "../../../shared/json.ts";
import type { CharacterField } from "../../compiler/dialects/sillytavern/character.ts";
import type { JsonDocument } from "../../store/json-document.ts";
import { list, object, readFields, text } from "./fields.ts";
import { cardBookSchema } from "./lorebook.ts";

const field = text.transform((value) => value.replaceAll("\r", "").trim());

const cardSchema = object({
  name: field,
  description: field,
  personality: field,
  scenario: field,
  first_mes: field,
  mes_example: field,
  system_prompt: field,
  post_history_instructions: field,
  creator_notes: field,
  character_version: field,
  tags: z.array(z.string()).catch([]),
  alternate_greetings: z.union([field.transform((greeting) => (greeting ? [greeting] : [])), list(field)]),
  character_book: cardBookSchema.nullish(),
  extensions: z.record(z.string(), z.unknown()).catch({}),
});

const noteSchema = object({
  prompt: field,
  depth: z.coerce.number().int().min(0).catch(4),
  role: z.enum(["system", "user", "assistant"]).catch("system"),
});

export interface Card extends z.output<typeof cardSchema> {
  note?: z.output<typeof noteSchema>;
  /** The keys of what else it holds, such as assets. */
  unread: string[];
}

/** Reads a V1 card, which is flat, or the `data` of a V2 or V3 card. */
export function readCard(document: JsonDocument): Card {
  const data = ownValue(document.value, "data");
  const fields = isRecord(data) ? data : (document.value as Record<string, unknown>);
  const card = readFields(cardSchema, fields, document, fields === data ? ["data"] : []);
  const note = noteSchema.safeParse(card.extensions.depth_prompt).data;
  const unread = Object.entries(fields)
    .filter(([key, value]) => !Object.hasOwn(cardSchema.shape, key) && (Array.isArray(value) ? value.length : value))
    .map(([key]) => key);
  return { ...card, note: note?.prompt ? note : undefined, unread };
}

/** The stack variables that the card's macros print. */
export function cardVariables(card: Card): Record<string, string> {
  const fields: Partial<Record<CharacterField, string>> = {
    char: card.name,
    description: card.description,
    personality: card.personality,
    scenario: card.scenario,
    mesExamplesRaw: card.mes_example,
    charFirstMessage: card.first_mes,
    charPrompt: card.system_prompt,
    charInstruction: card.post_history_instructions,
    charDepthPrompt: card.note?.prompt,
    charCreatorNotes: card.creator_notes,
    charVersion: card.character_version,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}
