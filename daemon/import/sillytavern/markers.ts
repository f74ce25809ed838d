import type { Item } from "../../../shared/stack-schema.ts";
import { writesVariables } from "../../compiler/dialects/sillytavern/analysis.ts";
import { exampleBlocks } from "../../compiler/dialects/sillytavern/character.ts";
import { sillyTavern } from "../../compiler/dialects/sillytavern/dialect.ts";
import { parseTemplate } from "../../compiler/dialects/index.ts";
import { type Card, type Lore, sideOf } from "./card.ts";
import type { Formats, Prompt } from "./preset.ts";
import type { Report } from "./report.ts";

/** What a prompt's text is made from, besides the prompt. */
export interface Sources {
  formats: Formats;
  card?: Card;
  variables: Record<string, string>;
  report: Report;
}

/** One of the items that a prompt becomes. What it leaves unsaid comes from the prompt. */
export type Filling = Partial<Pick<Item, "id" | "name" | "deferred" | "greeting">> & {
  content: string;
  spare?: boolean;
  /** SillyTavern never squashes it into its neighbours. */
  apart?: boolean;
};

/** A comment that sets the variables which the text sets. Empty if it sets none. */
export function effectsOf(content: string): string {
  return writesVariables(parseTemplate(sillyTavern, content).nodes) ? `{{//}}${content}{{///}}` : "";
}

function formatted(field: string, format: string): Filling[] {
  const macro = `{{${field}}}`;
  return [{ content: !format || format === macro ? macro : `{{#if ${field}}}${format}{{/if}}`, deferred: true }];
}

function isAlwaysSent({ constant, enabled, extensions }: Lore): boolean {
  const isCertain = extensions.useProbability === false || (extensions.probability ?? 100) === 100;
  const isAtMarker = Number(extensions.position ?? 0) <= 1;
  return constant && enabled && isCertain && isAtMarker;
}

function lore(side: "before" | "after", { card, formats, report }: Sources): Filling[] {
  const nameOf = (entry: Lore): string => entry.comment || entry.name || entry.keys.join(", ");
  const entries = (card?.character_book?.entries ?? []).filter((entry) => entry.content && sideOf(entry) === side);
  const sent = entries
    .filter(isAlwaysSent)
    .toReversed()
    .sort((a, b) => a.insertion_order - b.insertion_order);
  const others = entries.filter((entry) => !isAlwaysSent(entry));
  for (const entry of sent)
    report.add("converted", "The lorebook's constant entries fill the lore markers.", nameOf(entry));
  for (const entry of others) {
    const sentence = "Lorebook entries that go by keywords, chance or depth are disabled items. Enable those you need.";
    report.add("manual", sentence, nameOf(entry));
  }
  const text = sent.map((entry) => entry.content).join("\n");
  return [
    { content: text && formats.wi_format.trim() ? formats.wi_format.split("{0}").join(text) : text, deferred: true },
    ...others.map((entry) => ({
      id: "lore",
      name: nameOf(entry),
      content: entry.content,
      deferred: true,
      spare: true,
    })),
  ];
}

/** A block's messages. Each starts at a line that names its speaker, and the first takes in what stands before it. */
function exampleMessages(block: string, { char = "", user = "" }: Record<string, string>): string[] {
  const messages: { speaker: string; lines: string[] }[] = [];
  const preface: string[] = [];
  for (const line of block.split("\n")) {
    const named = line.replace(/^(?:\{\{(user|char)\}\}|<(user|bot|char)>):/i, (marker) =>
      /user/i.test(marker) ? `${user}:` : `${char}:`,
    );
    const name = [user, char].find((candidate) => named.startsWith(`${candidate}:`));
    const speaker = name === user ? "{{user}}" : "{{char}}";
    const last = messages.at(-1);
    if (name === undefined || last?.speaker === speaker) (last?.lines ?? preface).push(line);
    else messages.push({ speaker, lines: [...preface.splice(0), named.slice(name.length + 1)] });
  }
  return messages.map(({ speaker, lines }) => `${speaker}: ${lines.join("\n").trim()}`);
}

function examples({ formats, variables, report }: Sources): Filling[] {
  const blocks = exampleBlocks(variables.mesExamplesRaw ?? "");
  if (!blocks.length) return [{ content: "" }];
  report.add("changed", "Pi's messages have no name field, so each example message starts with its speaker's name.");
  const part = { deferred: true, apart: true };
  return blocks.flatMap((block, index): Filling[] => {
    const [id, name] = [`example-${index + 1}`, `Example ${index + 1}`];
    const messages = exampleMessages(block, variables);
    if (block && !messages.length)
      report.add("changed", "Examples in which no line names a speaker are disabled.", name);
    return [
      { ...part, id, name, content: formats.new_example_chat_prompt },
      ...messages.map((content, turn) => ({
        ...part,
        id: `${id}.${turn + 1}`,
        name: `${name}, message ${turn + 1}`,
        content,
      })),
      ...(block && !messages.length ? [{ ...part, id, name, content: block, spare: true }] : []),
    ];
  });
}

/** The card's text takes the prompt's place. The prompt's own macros run all the same, as in SillyTavern. */
function overridden(prompt: Prompt, override: string | undefined, report: Report): Filling[] {
  const { identifier, name, content } = prompt;
  if (!override) return [{ content }];
  if (prompt.forbid_overrides === true) {
    report.add("converted", "These prompts forbid overrides, so the card's text for them is not sent.", name);
    return [{ content }];
  }
  report.add("changed", "The card's text replaces these prompts. Their own is kept in a disabled item.", name);
  const original = /\{\{\s*original\s*\}\}/i;
  const effects = original.test(override) ? "" : effectsOf(content);
  const spare = { id: `${identifier}-original`, name: `${name} (original)`, content, spare: true };
  return [{ content: effects + override.replace(original, () => content) }, ...(content ? [spare] : [])];
}

/** A marker's content, or a prompt's own. */
export function fill(prompt: Prompt, sources: Sources): Filling[] {
  const { formats, variables, report } = sources;
  switch (prompt.identifier) {
    case "main":
      return overridden(prompt, variables.charPrompt, report);
    case "jailbreak":
      return overridden(prompt, variables.charInstruction, report);
    case "personaDescription":
      return formatted("persona", "");
    case "charDescription":
      return formatted("description", "");
    case "charPersonality":
      return formatted("personality", formats.personality_format);
    case "scenario":
      return formatted("scenario", formats.scenario_format);
    case "worldInfoBefore":
      return lore("before", sources);
    case "worldInfoAfter":
      return lore("after", sources);
    case "dialogueExamples":
      return examples(sources);
    default:
      return [{ content: prompt.content }];
  }
}
