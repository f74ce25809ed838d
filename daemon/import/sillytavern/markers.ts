import type { Item } from "../../../shared/stack-schema.ts";
import { writesVariables } from "../../compiler/dialects/sillytavern/analysis.ts";
import { exampleBlocks, exampleMessages } from "../../compiler/dialects/sillytavern/character.ts";
import { sillyTavern } from "../../compiler/dialects/sillytavern/dialect.ts";
import { parseTemplate } from "../../compiler/dialects/index.ts";
import type { Card } from "./card.ts";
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
export type Filling = Partial<Pick<Item, "id" | "name" | "content" | "slot" | "options" | "deferred" | "greeting">> & {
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

function lore(position: "before" | "after", { formats }: Sources): Filling[] {
  const wrapper = /^\s*$|^\{0\}$/.test(formats.wi_format) ? undefined : formats.wi_format;
  return [{ slot: "lore", options: { position, wrapper } }];
}

export function examples({ formats, variables, report }: Sources): Filling[] {
  const blocks = exampleBlocks(variables.mesExamplesRaw ?? "");
  if (!blocks.length) return [{ content: "" }];
  report.add("changed", "Pi's messages have no name field, so each example message starts with its speaker's name.");
  const part = { deferred: true, apart: true };
  return blocks.flatMap((block, index): Filling[] => {
    const [id, name] = [`example-${index + 1}`, `Example ${index + 1}`];
    const { char = "", user = "" } = variables;
    const messages = exampleMessages(block, { char, user }).map(({ speaker, text }) => `{{${speaker}}}: ${text}`);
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
export function overriding(content: string, override: string): string {
  const original = /\{\{\s*original\s*\}\}/i;
  return original.test(override) ? override.replace(original, () => content) : effectsOf(content) + override;
}

function overridden(prompt: Prompt, override: string | undefined, report: Report): Filling[] {
  const { identifier, name, content } = prompt;
  if (!override) return [{ content }];
  if (prompt.forbid_overrides === true) {
    report.add("converted", "These prompts forbid overrides, so the card's text for them is not sent.", name);
    return [{ content }];
  }
  report.add("changed", "The card's text replaces these prompts. Their own is kept in a disabled item.", name);
  const spare = { id: `${identifier}-original`, name: `${name} (original)`, content, spare: true };
  return [{ content: overriding(content, override) }, ...(content ? [spare] : [])];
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
