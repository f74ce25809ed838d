import * as z from "zod";
import { ForgeError } from "../../../shared/errors.ts";
import { isRecord, ownValue } from "../../../shared/json.ts";
import { listOf } from "../../../shared/text.ts";
import type { JsonDocument } from "../../store/json-document.ts";
import { list, object, orDefault, readFields, text, truthy } from "./fields.ts";
import type { Report } from "./report.ts";

/** The one order that SillyTavern uses. */
const USUAL_ORDER = 100001;
export const USUAL_INJECTION_ORDER = 100;
/** The `names_behavior` that puts the speaker's name before each message. */
export const NAMES_AS_PREFIX = 2;

/** The built-in prompts in their stock order, with a name for each that a file leaves out. */
const BUILT_INS = new Map([
  ["main", "Main prompt"],
  ["worldInfoBefore", "Lore before the character"],
  ["personaDescription", "Persona"],
  ["charDescription", "Character description"],
  ["charPersonality", "Character personality"],
  ["scenario", "Scenario"],
  ["enhanceDefinitions", "Enhance definitions"],
  ["nsfw", "Auxiliary prompt"],
  ["worldInfoAfter", "Lore after the character"],
  ["dialogueExamples", "Example dialogue"],
  ["chatHistory", "Chat history"],
  ["jailbreak", "Post-history instructions"],
]);
const TEXT_BUILT_INS = ["main", "nsfw", "jailbreak", "enhanceDefinitions"];

// SillyTavern compares most of these strictly, and loses a prompt over a wrong type. So they are read as they are.
const promptSchema = object({
  identifier: text,
  name: text,
  content: text,
  role: z.unknown().optional(),
  system_prompt: z.unknown().optional(),
  injection_position: z.unknown().optional(),
  injection_depth: z.unknown().optional(),
  injection_order: orDefault(z.coerce.number(), USUAL_INJECTION_ORDER).catch(USUAL_INJECTION_ORDER),
  injection_trigger: z.array(z.unknown()).catch([]),
  forbid_overrides: z.unknown().optional(),
}).transform((prompt) => ({ ...prompt, name: prompt.name || prompt.identifier }));
const entriesSchema = list(object({ identifier: text, enabled: truthy }).nullable());
const ordersSchema = list(object({ character_id: text, order: entriesSchema }));

const stock = (value: string): z.ZodType<string> => orDefault(z.string("must be text."), value);
const formatsSchema = object({
  new_chat_prompt: stock("[Start a new Chat]"),
  new_example_chat_prompt: stock("[Example Chat]"),
  scenario_format: text,
  personality_format: text,
  wi_format: text,
  assistant_prefill: text,
  squash_system_messages: truthy,
  main_prompt: text,
  nsfw_prompt: text,
  jailbreak_prompt: text,
});

export type Prompt = z.output<typeof promptSchema>;
export type Formats = z.output<typeof formatsSchema>;
type Entries = z.output<typeof entriesSchema>;

export interface Preset {
  prompts: Prompt[];
  orders: { characterId: number; entries: Entries }[];
  formats: Formats;
  /** Everything else. It holds secrets, so it is never copied or printed whole. */
  settings: Record<string, unknown>;
}

export interface ListedPrompt extends Prompt {
  enabled: boolean;
}

export function isBuiltIn(identifier: string): boolean {
  return BUILT_INS.has(identifier);
}

/** A built-in prompt that is filled from the card, the persona, the lorebook or the chat. */
export function isMarker(identifier: string): boolean {
  return isBuiltIn(identifier) && !TEXT_BUILT_INS.includes(identifier);
}

/** What a card alone is played with. */
export function stockPreset(): Preset {
  const content = "You are {{char}}, in a story that you tell together with {{user}}. Answer in character.";
  const prompts = [promptSchema.parse({ identifier: "main", name: BUILT_INS.get("main"), content })];
  return { prompts, orders: [], formats: formatsSchema.parse({}), settings: {} };
}

/** Reads a preset, a prompt-manager export or a 2023 preset. */
export function readPreset(document: JsonDocument): Preset {
  const settings = document.value as Record<string, unknown>;
  const isExport = isRecord(settings.data) && !settings.prompts;
  const read = <Value>(schema: z.ZodType<Value>, key: string): Value =>
    readFields(schema, ownValue(isExport ? settings.data : settings, key), document, isExport ? ["data", key] : [key]);
  const formats = readFields(formatsSchema, settings, document);
  const prompts = read(list(promptSchema.nullable()), "prompts").filter((prompt) => prompt !== null);
  for (const identifier of ["main", "nsfw", "jailbreak"] as const) {
    const content = formats[`${identifier}_prompt`];
    const prompt = prompts.find((candidate) => candidate.identifier === identifier);
    if (content && prompt) prompt.content = content;
    else if (content) prompts.push(promptSchema.parse({ identifier, name: BUILT_INS.get(identifier), content }));
  }
  const isFlat = read(list(z.unknown()), "prompt_order").some((entry) => ownValue(entry, "identifier") !== undefined);
  const orders = isFlat
    ? [{ characterId: USUAL_ORDER, entries: read(entriesSchema, "prompt_order") }]
    : read(ordersSchema, "prompt_order")
        .filter(({ character_id }) => /^-?\d+$/.test(character_id))
        .map(({ character_id, order }) => ({ characterId: Number(character_id), entries: order }));
  return { prompts, orders, formats, settings: isExport ? {} : settings };
}

/** The id of the order to use, or undefined for the stock order. */
export function chooseOrder({ orders }: Preset, wanted: number | undefined): number | undefined {
  const ids = orders.map(({ characterId }) => characterId);
  if (ids.includes(wanted ?? USUAL_ORDER)) return wanted ?? USUAL_ORDER;
  if (wanted === undefined || wanted === USUAL_ORDER) return undefined;
  const remedy = ids.length ? `Use ${listOf(ids.map(String))}.` : "It has none, so leave out the character id.";
  throw new ForgeError("BAD_REQUEST", `The preset has no order ${wanted}. ${remedy}`);
}

function entriesOf({ orders }: Preset, characterId: number | undefined, report: Report): Entries {
  const chosen = orders.find((order) => order.characterId === characterId);
  for (const other of orders.filter((order) => order !== chosen)) {
    report.add("converted", "Other orders are left out. `--character-id` imports one.", String(other.characterId));
  }
  if (chosen) report.add("converted", `The order and the enabled states are those of order ${chosen.characterId}.`);
  else if (!orders.length) report.add("converted", "The prompts are in SillyTavern's stock order.");
  else report.add("manual", `With no order ${USUAL_ORDER}, the stock order applies. See \`--character-id\`.`);
  const isStockEnabled = (identifier: string): boolean => identifier !== "enhanceDefinitions";
  return (
    chosen?.entries ?? [...BUILT_INS.keys()].map((identifier) => ({ identifier, enabled: isStockEnabled(identifier) }))
  );
}

/** All of the prompts: first those of the order, then the others, disabled. */
export function listPrompts(preset: Preset, characterId: number | undefined, report: Report): ListedPrompt[] {
  const byIdentifier = Map.groupBy(preset.prompts, (prompt) => prompt.identifier);
  const entries = entriesOf(preset, characterId, report).filter((entry) => entry !== null);
  const enabledIds = new Set(entries.filter((entry) => entry.enabled).map((entry) => entry.identifier));
  const listed = new Map<string, ListedPrompt>();
  const restore = (identifier: string): Prompt | undefined => {
    const name = BUILT_INS.get(identifier);
    // Of the prompts that the stock order sends, only the main one has any text in SillyTavern.
    const isMissed = TEXT_BUILT_INS.includes(identifier) && (preset.orders.length > 0 || identifier === "main");
    if (isMissed && enabledIds.has(identifier))
      report.add("manual", "The file has no text for these built-in prompts, so they are empty.", identifier);
    return name === undefined ? undefined : promptSchema.parse({ identifier, name });
  };
  for (const { identifier, enabled } of entries) {
    if (listed.has(identifier) || enabled !== enabledIds.has(identifier)) {
      report.add("changed", "Listed more than once in the order, and placed once.", identifier);
      continue;
    }
    const prompt = byIdentifier.get(identifier)?.[0] ?? restore(identifier);
    if (prompt) listed.set(identifier, { ...prompt, enabled });
    else report.add("changed", "The order names prompts that the file does not have.", identifier);
  }
  const others = preset.prompts.flatMap((prompt): ListedPrompt[] => {
    const isFirst = byIdentifier.get(prompt.identifier)?.[0] === prompt;
    if (isFirst && listed.has(prompt.identifier)) return [];
    const reason = isFirst ? "Not in the order" : "An earlier prompt has the same identifier";
    report.add("converted", `${reason}, so kept as disabled items at the end.`, prompt.name);
    return [{ ...prompt, enabled: false }];
  });
  const all = [...listed.values(), ...others];
  const history = all.some(({ identifier }) => identifier === "chatHistory") ? undefined : restore("chatHistory");
  return history ? [...all, { ...history, enabled: false }] : all;
}
