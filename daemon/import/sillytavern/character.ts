/** A card as a small stack on top of an imported preset. */
import { ForgeError } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import type { Item, Stack, StackFile } from "../../../shared/stack-schema.ts";
import { quote } from "../../../shared/text.ts";
import { DEFAULT_NAMES } from "../../compiler/dialects/sillytavern/character.ts";
import { type Card, cardVariables } from "./card.ts";
import type { Conversion } from "./convert.ts";
import { UniqueIds } from "./ids.ts";
import { ItemList } from "./items.ts";
import { reportCard, reportExtensions, reportMacros, reportNames } from "./leftovers.ts";
import { overriding, type Sources } from "./markers.ts";
import { headingOf, markerOf } from "./place.ts";
import { stockPreset } from "./preset.ts";
import { amongInherited, convertScripts } from "./regex.ts";
import type { Report } from "./report.ts";
import { toolsOf } from "./settings.ts";

/** The prompts that a card can replace, each with the variable that holds its text for them. */
const OVERRIDES = { main: "charPrompt", jailbreak: "charInstruction" };
const CARD_TEXTS = ["description", "personality", "scenario", "mesExamplesRaw", "charFirstMessage", "charDepthPrompt"];

/** A child can take nothing away, so two characters would be mixed. */
function requirePreset({ id, syntax, variables = {}, lore }: Stack): void {
  const hasCharacter =
    lore?.characterBook ?? [...CARD_TEXTS, ...Object.values(OVERRIDES)].some((key) => variables[key]);
  const fault = syntax !== "sillytavern" ? "is no SillyTavern preset" : hasCharacter && "already has a character";
  if (fault)
    throw new ForgeError("BAD_REQUEST", `${quote(id)} ${fault}. Import a preset with no --card, and extend that.`);
}

function overridesOf(items: Item[], { variables, report }: Sources): Pick<Item, "id" | "content">[] {
  return Object.entries(OVERRIDES).flatMap(([identifier, variable]) => {
    const [prompt, override] = [items.find((item) => markerOf(item) === identifier), variables[variable]];
    if (!prompt || !override) return [];
    const { id, name = id, content = "", source } = prompt;
    if (ownValue(source?.sillytavern, "forbidOverrides")) {
      report.add("converted", "These prompts forbid overrides, so the card's text for them is not sent.", name);
      return [];
    }
    report.add("changed", "The card's text replaces these prompts, so later edits to them do not reach it.", name);
    return { id, content: overriding(content, override) };
  });
}

/** The card's examples, greetings and note, each anchored to its place among the preset's items. */
function newItems(items: Item[], sources: Sources): Item[] {
  const examples = items.find((item) => markerOf(item) === "dialogueExamples");
  const history = items.find(({ slot }) => slot === "chat-history");
  const formats = {
    ...sources.formats,
    squash_system_messages: items.some(({ squash }) => squash),
    new_example_chat_prompt: headingOf(examples ?? {}),
  };
  const list = new ItemList(
    { ...sources, formats },
    items.map(({ id }) => id),
  );
  if (examples) {
    const { role = "system", enabled, source } = examples;
    list.addExamples({ role: role === "custom" ? "user" : role, enabled, source });
  }
  const exampleCount = list.items.length;
  list.addGreetings(history?.enabled ?? true);
  list.addCharacterNote();
  return list.items.map((item, index) =>
    index < exampleCount ? { ...item, after: examples?.id } : item.greeting ? { ...item, before: history?.id } : item,
  );
}

export function convertCharacter(
  card: Card,
  parent: Stack,
  { set, keepTools }: Pick<Conversion, "set" | "keepTools">,
  report: Report,
): Partial<StackFile> {
  requirePreset(parent);
  const isDenied = parent.tools?.deny?.includes("*");
  if (isDenied && keepTools)
    report.add(
      "manual",
      "The preset denies all tools, so `--keep-tools` has no effect. Remove its `tools`.",
      parent.id,
    );
  const tools = isDenied ? undefined : toolsOf(keepTools, report);
  const own = { ...cardVariables(card), ...set };
  const variables = { ...DEFAULT_NAMES, ...parent.variables, ...own };
  reportNames({ ...(variables.user !== DEFAULT_NAMES.user && { user: variables.user }), ...own }, report);
  const prompts = parent.items.map((item) => ({
    ...item,
    identifier: String(markerOf(item)),
    name: item.name ?? item.id,
  }));
  reportCard(card, prompts, report);

  const sources = { formats: stockPreset().formats, card, variables, report };
  const added = newItems(parent.items, sources);
  reportMacros(added, variables, report);
  const inherited = parent.regex?.rules ?? [];
  const ruleIds = new UniqueIds(inherited.map(({ id }) => id));
  const rules = amongInherited(convertScripts(card.extensions.regex_scripts, ruleIds, report), inherited);
  reportExtensions(card.extensions, report);
  return {
    syntax: "sillytavern",
    tools,
    variables: own,
    regex: rules.length ? { rules } : undefined,
    items: [...overridesOf(parent.items, sources), ...added] as Item[],
  };
}
