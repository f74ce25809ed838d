import { ownValue } from "../../../shared/json.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { DEFAULT_NAMES } from "../../compiler/dialects/sillytavern/character.ts";
import { type Card, cardVariables } from "./card.ts";
import { UniqueIds } from "./ids.ts";
import { ItemList } from "./items.ts";
import {
  reportCard,
  reportClosingReply,
  reportExtensions,
  reportMacros,
  reportNames,
  reportSettings,
} from "./leftovers.ts";
import { listPrompts, NAMES_AS_PREFIX, type Preset } from "./preset.ts";
import { convertScripts, inRunningOrder, nameRules } from "./regex.ts";
import type { Report } from "./report.ts";
import { contextSizeOf, samplingOf, STORY_SUMMARY, thinkingLevelOf, toolsOf } from "./settings.ts";

export interface Conversion {
  preset: Preset;
  card?: Card;
  /** Undefined for the stock order. */
  characterId?: number;
  set?: Record<string, string>;
  keepTools?: boolean;
}

/** The part of a stack that decides what is sent. */
export function convert(
  { preset, card, characterId, set, keepTools }: Conversion,
  report: Report,
): Partial<Stack> & Pick<Stack, "items"> {
  const tools = toolsOf(keepTools, report);
  const given: Record<string, string> = { ...(card && cardVariables(card)), ...set };
  const variables = { ...DEFAULT_NAMES, ...contextSizeOf(preset, report), ...given };
  reportNames(given, report);
  const prompts = listPrompts(preset, characterId, report);
  reportCard(card, prompts, report);

  const list = new ItemList({ formats: preset.formats, card, variables, report });
  for (const prompt of prompts) list.addPrompt(prompt);
  list.addCharacterNote();
  list.addPrefill(preset.settings.chat_completion_source === "claude");
  reportClosingReply(list.items, report);
  reportMacros(list.items, variables, report);

  const ruleIds = new UniqueIds();
  const extensions = [preset.settings.extensions, card?.extensions];
  const rules = [
    ...inRunningOrder(extensions.flatMap((owner) => convertScripts(ownValue(owner, "regex_scripts"), ruleIds, report))),
    ...(preset.settings.names_behavior === NAMES_AS_PREFIX ? nameRules(ruleIds) : []),
  ];
  for (const owner of extensions) reportExtensions(owner, report);
  reportSettings(preset, report);

  return {
    syntax: "sillytavern",
    mode: "replace",
    context: { followUps: "keep-layout" },
    thinkingLevel: thinkingLevelOf(preset, report),
    sampling: samplingOf(preset, report),
    compaction: { instructions: STORY_SUMMARY },
    tools,
    variables,
    regex: rules.length ? { schemaVersion: 1, rules } : undefined,
    items: list.items,
  };
}
