import * as z from "zod";
import { ownValue } from "../../../shared/json.ts";
import { formatJson } from "../../../shared/jsonc-edit.ts";
import { CARD_SWITCHES, entryTitle, type LoreEntry, lorebookSchema, NEW_ENTRY } from "../../../shared/lorebook.ts";
import type { Item, Stack, StackFile } from "../../../shared/stack-schema.ts";
import type { JsonDocument } from "../../store/json-document.ts";
import { list, object, readFields, text, truthy } from "./fields.ts";
import { stemOf, UniqueIds } from "./ids.ts";
import { headingOf, markerOf } from "./place.ts";
import type { Preset } from "./preset.ts";
import type { Report } from "./report.ts";

type FileItem = Partial<Item> & Pick<Item, "id">;
/** A stack with all that it inherits. */
export type Surroundings = Partial<Pick<Stack, "mode">> & { items: FileItem[] };

/** A lorebook as it is to be stored. */
export interface Book {
  text: string;
  entries: LoreEntry[];
}

/** A card has these in its entries' `extensions`, some under the same name and some in snake case. */
const SAME_NAME = [
  "position",
  "depth",
  "role",
  "probability",
  "useProbability",
  "selectiveLogic",
  "group",
  "sticky",
  "cooldown",
  "delay",
  "triggers",
  "vectorized",
];
const SNAKE_CASE = [
  "excludeRecursion",
  "preventRecursion",
  "delayUntilRecursion",
  "displayIndex",
  "outletName",
  "groupOverride",
  "groupWeight",
  "scanDepth",
  "caseSensitive",
  "matchWholeWords",
  "useGroupScoring",
  "automationId",
  "ignoreBudget",
  ...CARD_SWITCHES,
];
const SHARE_OF_PROMPT = 0.25;
const STOCK_REPLY_TOKENS = 300;

const cardEntrySchema = object({
  id: z.union([z.number(), z.string()]).optional().catch(undefined),
  keys: z.array(text).catch([]),
  secondary_keys: z.array(text).catch([]),
  comment: text,
  name: text,
  content: text,
  constant: truthy,
  selective: truthy,
  enabled: truthy,
  insertion_order: z.number().catch(NEW_ENTRY.order),
  position: z.unknown().optional(),
  extensions: z.record(z.string(), z.unknown()).catch({}),
});

function toWorldEntry(entry: z.output<typeof cardEntrySchema>, index: number): { uid: string | number } {
  const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const extended = [
    ...SAME_NAME.map((name) => [name, entry.extensions[name]] as const),
    ...SNAKE_CASE.map((name) => [name, entry.extensions[snakeCase(name)]] as const),
  ];
  const fields = {
    ...NEW_ENTRY,
    key: entry.keys,
    keysecondary: entry.secondary_keys,
    comment: entry.comment || entry.name,
    content: entry.content,
    constant: entry.constant,
    selective: entry.selective,
    order: entry.insertion_order,
    position: Number(entry.position !== "before_char"),
    disable: !entry.enabled,
    ...Object.fromEntries(extended.filter(([, value]) => value !== undefined && value !== null)),
    extensions: entry.extensions,
  };
  return { uid: entry.id ?? index, ...fields };
}

/** A book in a card's format, turned into the one that SillyTavern makes of it. */
export const cardBookSchema = object({ entries: list(cardEntrySchema) }).transform(({ entries }): Book => {
  const world = { entries: Object.fromEntries(entries.map(toWorldEntry).map((entry) => [entry.uid, entry])) };
  return { text: formatJson(world), entries: lorebookSchema.parse(world) };
});

/** A World Info file stays as it is. */
export function readBook(document: JsonDocument): Book {
  const path = ownValue(document.value, "entries") === undefined ? ["data"] : [];
  const book = path.length ? ownValue(document.value, "data") : document.value;
  if (Array.isArray(ownValue(book, "entries"))) return readFields(cardBookSchema, book, document, path);
  return {
    text: path.length ? formatJson(book) : document.text,
    entries: readFields(lorebookSchema, book, document, path),
  };
}

/** SillyTavern names a book after its file, so the name stays as far as every system allows. */
export function bookNameFor(fileName: string): string {
  const name = stemOf(fileName)
    .normalize("NFC")
    .replace(/[\\/:*?"<>|\p{Cc}]/gu, "-");
  return name.replace(/^[.\s]+|[.\s]+$/g, "") || "lorebook";
}

export function positionsIn({ entries }: Book): LoreEntry["position"][] {
  return [...new Set(entries.filter(({ disable }) => !disable).map(({ position }) => position))];
}

/** A quarter of what the preset leaves for the prompt. */
export function budgetOf({ settings }: Preset): number | undefined {
  const room = Number(settings.openai_max_context) - Number(settings.openai_max_tokens ?? STOCK_REPLY_TOKENS);
  return room > 0 && Number.isSafeInteger(Math.round(room)) ? Math.round(room * SHARE_OF_PROMPT) : undefined;
}

/** The stack with the book named in its `lore`, and with the slots that it lacks for that. */
export function withBook(stack: StackFile, name: string, book: Book, report: Report, whole?: Surroundings): StackFile {
  report.add("converted", "The stack's `lore` names the lorebook, which is stored in SillyTavern's format.", name);
  for (const entry of book.entries.filter(({ disable, constant, key }) => !disable && !constant && !key.length)) {
    if (!entry.content.startsWith("@@activate"))
      report.add("changed", "Lorebook entries that have no keys and are not constant never fire.", entryTitle(entry));
  }
  const books = [...new Set([...(stack.lore?.books ?? []), name])];
  const own = { mode: stack.mode, items: (stack.items ?? []) as FileItem[] };
  const items = withSlots(whole ?? own, positionsIn(book), report);
  // In a stack that extends another, a new slot names its neighbour.
  const isInherited = (item: FileItem): boolean => whole?.items.includes(item) ?? false;
  const added = items.flatMap((item, at) => {
    if (isInherited(item)) return [];
    const [before, after] = [items.slice(at).find(isInherited)?.id, items.slice(0, at).findLast(isInherited)?.id];
    return { ...item, ...(after && item.options?.position !== "before-examples" ? { after } : { before }) };
  });
  return { ...stack, lore: { ...stack.lore, books }, items: whole ? [...own.items, ...added] : items } as StackFile;
}

function positionOf({ options }: Partial<FileItem>): string | undefined {
  return typeof options?.position === "string" ? options.position : undefined;
}

function withSlots(stack: Surroundings, positions: LoreEntry["position"][], report: Report): FileItem[] {
  const items = [...stack.items];
  const ids = new UniqueIds(items.map(({ id }) => id));
  const isPlaced = (position: string): boolean =>
    items.some((item) => item.slot === "lore" && [position, "all"].includes(positionOf(item) ?? "all"));
  const insert = (at: number, fields: Partial<FileItem>): void => {
    const id = ids.take(["lore", positionOf(fields) ?? []].flat().join("-"));
    items.splice(at, 0, { kind: "slot", id, slot: "lore", ...fields });
    report.add("changed", "New `lore` slots print the entries. Move them if you like.", id);
  };
  const markers = [
    ["before", "worldInfoBefore"],
    ["after", "worldInfoAfter"],
    ["before-examples", "dialogueExamples"],
    ["after-examples", "dialogueExamples"],
  ] as const;
  for (const [position, identifier] of markers) {
    const marker = items.find((item) => markerOf(item) === identifier);
    if (!marker || !positions.includes(position) || isPlaced(position)) continue;
    const { role, enabled, depth, depthOrder } = marker;
    const isExample = identifier === "dialogueExamples";
    const heading = headingOf(marker);
    const options = { position, wrapper: isExample && heading ? `${heading}\n\n{0}` : undefined };
    const end = items.findLastIndex((item) => markerOf(item) === identifier) + 1;
    const at = position === "before-examples" ? items.indexOf(marker) : end;
    insert(at, { enabled, role, depth, depthOrder, squash: isExample ? undefined : marker.squash, options });
  }
  const isPreset = items.some((item) => markerOf(item) !== undefined);
  if (isPreset || items.some(({ slot }) => slot === "lore")) return items;
  // A first system item would take the place of Pi's whole prompt.
  const system = items.findLastIndex(({ role, enabled }) => role === "system" && enabled !== false);
  if (system >= 0 || (stack.mode ?? "replace") !== "replace") insert(system + 1, { role: "system" });
  else insert(items.length, { role: "user", depth: 1 });
  return items;
}
