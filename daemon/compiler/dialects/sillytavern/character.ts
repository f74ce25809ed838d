import { ownValue } from "../../../../shared/json.ts";
import { staticValues } from "../../../../shared/render-context.ts";
import { toMacroText } from "../../../../shared/render-helpers.ts";
import type { Stack } from "../../../../shared/stack-schema.ts";
import { takes, type TavernMacro } from "./macro.ts";

/** What a card or the user supplies. Each is the stack variable of that name, with the macros that also print it. */
const FIELDS = {
  char: ["The character's name.", "group", "groupNotMuted", "charIfNotGroup"],
  user: ["The user's name.", "notChar"],
  persona: ["The user's description."],
  description: ["The character's description.", "charDescription"],
  personality: ["The character's personality.", "charPersonality"],
  scenario: ["The scenario.", "charScenario"],
  mesExamplesRaw: ["The example dialogue, as the card has it."],
  charFirstMessage: ["The character's greeting, or the alternate one of that number.", "greeting"],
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

type Speakers = typeof DEFAULT_NAMES;

export function speakersOf(stack: Stack): Speakers {
  const nameOf = (speaker: keyof Speakers): string =>
    toMacroText(staticValues(stack)[speaker] ?? "") || DEFAULT_NAMES[speaker];
  return { char: nameOf("char"), user: nameOf("user") };
}

export function isCharacterField(name: string): name is CharacterField {
  return Object.hasOwn(FIELDS, name);
}

/** The blocks of an example dialogue, without their `<START>` lines. */
export function exampleBlocks(examples: string): string[] {
  if (examples === "" || examples === "<START>") return [];
  const blocks = examples.split(/<START>/i).map((block) => block.trim());
  return examples.startsWith("<START>") ? blocks.slice(1) : blocks;
}

/** A block's messages. Each starts at a line that names its speaker, and the first takes in what stands before it. */
export function exampleMessages(block: string, names: Speakers): { speaker: keyof Speakers; text: string }[] {
  const messages: { speaker: keyof Speakers; lines: string[] }[] = [];
  const preface: string[] = [];
  for (const line of block.split("\n")) {
    const named = line.replace(/^(?:\{\{(user|char)\}\}|<(user|bot|char)>):/i, (marker) =>
      /user/i.test(marker) ? `${names.user}:` : `${names.char}:`,
    );
    const speaker = (["user", "char"] as const).find((candidate) => named.startsWith(`${names[candidate]}:`));
    const last = messages.at(-1);
    if (speaker === undefined || last?.speaker === speaker) (last?.lines ?? preface).push(line);
    else messages.push({ speaker, lines: [...preface.splice(0), named.slice(names[speaker].length + 1)] });
  }
  return messages.map(({ speaker, lines }) => ({ speaker, text: lines.join("\n").trim() }));
}

/** The alternate greetings are items, numbered from 1. Number 0 is the first message. */
function alternateGreeting([number = "0"]: string[], { items }: Stack): string | undefined {
  if (Number(number) === 0) return undefined;
  const alternates = items.filter(({ greeting, content }) => greeting && content !== "{{charFirstMessage}}");
  return alternates[Number(number) - 1]?.content ?? "";
}

export const CHARACTER_MACROS: TavernMacro[] = [
  ...Object.entries(FIELDS).map(([name, [description, ...aliases]]): TavernMacro => ({
    name,
    description,
    aliases,
    field: name,
    ...(name === "charFirstMessage" && { args: takes("number?"), variant: alternateGreeting }),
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
