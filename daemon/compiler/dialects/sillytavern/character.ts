import { ownValue } from "../../../../shared/json.ts";
import type { TavernMacro } from "./macro.ts";

/** What a card or the user supplies. Each is the stack variable of that name, with the macros that also print it. */
const FIELDS = {
  char: ["The character's name.", "group", "groupNotMuted", "charIfNotGroup"],
  user: ["The user's name.", "notChar"],
  persona: ["The user's description."],
  description: ["The character's description.", "charDescription"],
  personality: ["The character's personality.", "charPersonality"],
  scenario: ["The scenario.", "charScenario"],
  mesExamplesRaw: ["The example dialogue, as the card has it."],
  charFirstMessage: ["The character's greeting.", "greeting"],
  charPrompt: ["The card's system prompt."],
  charInstruction: ["The card's post-history text.", "charJailbreak"],
  charDepthPrompt: ["The card's in-chat note."],
  charCreatorNotes: ["The notes of the card's author.", "creatorNotes"],
  charVersion: ["The card's version.", "version", "char_version"],
  summary: ["A summary of the story so far."],
  authorsNote: ["The author's note.", "charAuthorsNote", "defaultAuthorsNote"],
} satisfies Record<string, [description: string, ...aliases: string[]]>;

export type CharacterField = keyof typeof FIELDS;

export const DEFAULT_NAMES = { char: "Assistant", user: "User" };

export function isCharacterField(name: string): name is CharacterField {
  return Object.hasOwn(FIELDS, name);
}

/** The blocks of an example dialogue, without their `<START>` lines. */
export function exampleBlocks(examples: string): string[] {
  if (examples === "" || examples === "<START>") return [];
  const blocks = examples.split(/<START>/i).map((block) => block.trim());
  return examples.startsWith("<START>") ? blocks.slice(1) : blocks;
}

export const CHARACTER_MACROS: TavernMacro[] = [
  ...Object.entries(FIELDS).map(([name, [description, ...aliases]]): TavernMacro => ({
    name,
    description,
    aliases,
    field: name,
    expand: ([text = ""]) => text || ((ownValue(DEFAULT_NAMES, name) as string | undefined) ?? ""),
  })),
  {
    name: "mesExamples",
    description: "The example dialogue, with <START> before each block.",
    field: "mesExamplesRaw",
    expand: ([text = ""]) =>
      exampleBlocks(text)
        .map((block) => `<START>\n${block}\n`)
        .join(""),
  },
];
