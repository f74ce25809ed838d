/** SillyTavern's World Info format, in which lorebooks are stored. */
import * as z from "zod";
import { quote } from "./text.ts";

const BOOK_NAME = /^[^./\\:][^/\\:]*$/;

/** In the order of SillyTavern's numbers for them. */
export const LORE_POSITIONS = [
  "before",
  "after",
  "above-note",
  "below-note",
  "depth",
  "before-examples",
  "after-examples",
  "outlet",
] as const;
export const LORE_ROLES = ["system", "user", "assistant"] as const;
export const KEY_LOGICS = ["any", "not-all", "none", "all"] as const;

/** The switches that make an entry scan a text of the card, each with the macro that prints that text. */
export const CARD_TEXTS = {
  matchPersonaDescription: "persona",
  matchCharacterDescription: "description",
  matchCharacterPersonality: "personality",
  matchCharacterDepthPrompt: "charDepthPrompt",
  matchScenario: "scenario",
  matchCreatorNotes: "charCreatorNotes",
} as const;
export const CARD_SWITCHES = Object.keys(CARD_TEXTS) as CardSwitch[];

// Many tools write these files. They leave fields out, or put null, or a number in quotes.
const flag = z.unknown().optional().transform(Boolean);
const ownFlag = z.boolean().nullish().catch(undefined);
const numeric = z.union([z.number(), z.string().trim().min(1).transform(Number).pipe(z.number())]);
const number = (fallback: number): z.ZodType<number> => numeric.catch(fallback);
const label = z.string().catch("");
const labels = z.array(z.string()).catch([]);
const keys = z
  .array(z.union([z.string(), z.number().transform(String), z.null().transform(() => "")], "must be text."), {
    error: "must be a list in [ ].",
  })
  .nullish()
  .transform((list) => list ?? []);

function numbered<const Name extends string>(names: readonly [Name, ...Name[]]): z.ZodType<Name> {
  return number(0).transform((index) => names[index] ?? names[0]);
}

const entrySchema = z.object(
  {
    key: keys,
    keysecondary: keys,
    comment: label,
    content: z
      .string("must be text.")
      .nullish()
      .transform((text) => text ?? ""),
    disable: flag,
    constant: flag,
    selective: flag,
    selectiveLogic: numbered(KEY_LOGICS),
    scanDepth: numeric.nullish().catch(undefined),
    caseSensitive: ownFlag,
    matchWholeWords: ownFlag,
    order: number(100),
    position: numbered(LORE_POSITIONS),
    depth: number(4).transform((depth) => Math.max(Math.floor(depth), 0)),
    role: numbered(LORE_ROLES),
    outletName: label,
    useProbability: flag,
    probability: number(100),
    ignoreBudget: flag,
    group: label,
    groupOverride: flag,
    groupWeight: number(100),
    useGroupScoring: ownFlag,
    excludeRecursion: flag,
    preventRecursion: flag,
    delayUntilRecursion: z.union([z.boolean().transform(Number), numeric]).catch(0),
    sticky: number(0),
    cooldown: number(0),
    delay: number(0),
    triggers: labels,
    characterFilter: z.object({ isExclude: flag, names: labels, tags: labels }).optional().catch(undefined),
    ...(Object.fromEntries(CARD_SWITCHES.map((name) => [name, flag])) as Record<CardSwitch, typeof flag>),
  },
  "must be an object in { }.",
);

/** Gives the entries in file order: by ascending uid, which is how JavaScript lists such keys. */
export const lorebookSchema = z
  .object(
    { entries: z.record(z.string(), entrySchema, "must be an object in { }, with each entry under its uid.") },
    "A lorebook must be an object in { }.",
  )
  .transform(({ entries }) => Object.entries(entries).map(([uid, entry]) => ({ uid, ...entry })));

/** A stack's `lore`. */
export const loreSchema = z.looseObject({
  books: z
    .array(
      z.string().regex(BOOK_NAME, {
        error: ({ input }) => `${quote(input)} is not a lorebook's name. Write its file name, with no folder.`,
      }),
    )
    .optional()
    .describe("Files in the lorebooks folder beside prompt-stacks, without .json."),
  characterBook: z.string().optional().describe("The one of the books whose entries go before all others."),
  characterTags: z.array(z.string()).optional().describe("The tags that an entry's characterFilter can name."),
  budget: z.int().min(0).optional().describe("In tokens. The default is a quarter of the model's context window."),
  scanDepth: z.int().min(0).optional().describe("How many of the newest messages are scanned. The default is 2."),
  speakerNames: z.boolean().optional().describe("false leaves the speakers' names out of the scan."),
  recursive: z.boolean().optional().describe("false keeps one entry's text from activating others."),
  caseSensitive: z.boolean().optional().describe("true makes keys mind case."),
  matchWholeWords: z.boolean().optional().describe("false lets keys match inside words."),
  useGroupScoring: z.boolean().optional().describe("true prefers the member of a group that matches most keys."),
});

/** Those of a fresh SillyTavern. */
export const LORE_DEFAULTS = {
  scanDepth: 2,
  speakerNames: true,
  recursive: true,
  caseSensitive: false,
  matchWholeWords: true,
  useGroupScoring: false,
};

/** An entry as SillyTavern starts it. */
export const NEW_ENTRY = {
  key: [],
  keysecondary: [],
  comment: "",
  content: "",
  constant: false,
  selective: true,
  selectiveLogic: 0,
  order: 100,
  position: 0,
  depth: 4,
  role: 0,
  disable: false,
  probability: 100,
  useProbability: true,
  groupWeight: 100,
};

export type CardSwitch = keyof typeof CARD_TEXTS;
export type LoreEntry = z.output<typeof lorebookSchema>[number];

export interface Lorebook {
  name: string;
  entries: LoreEntry[];
}

/** What lists and messages call an entry. */
export function entryTitle({ uid, comment, key }: Pick<LoreEntry, "uid" | "comment" | "key">): string {
  return comment.trim() || key.join(", ").trim() || `#${uid}`;
}
