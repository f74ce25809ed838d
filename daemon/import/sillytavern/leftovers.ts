import { isRecord, ownValue } from "../../../shared/json.ts";
import type { Item } from "../../../shared/stack-schema.ts";
import { visitExpressions } from "../../compiler/template/ast.ts";
import { isForeign, mayPrint } from "../../compiler/dialects/sillytavern/analysis.ts";
import { DEFAULT_NAMES, isCharacterField } from "../../compiler/dialects/sillytavern/character.ts";
import { findMacro } from "../../compiler/dialects/sillytavern/macros.ts";
import { settingValue } from "../../compiler/dialects/sillytavern/settings.ts";
import { sillyTavern } from "../../compiler/dialects/sillytavern/dialect.ts";
import { parseTemplate } from "../../compiler/dialects/index.ts";
import type { Card } from "./card.ts";
import { positionsIn } from "./lorebook.ts";
import { type ListedPrompt, NAMES_AS_PREFIX, type Preset } from "./preset.ts";
import type { Report } from "./report.ts";
import { isModelSetting } from "./settings.ts";

const OTHER_TURNS =
  /^(?:impersonation_prompt|assistant_impersonation|continue_nudge_prompt|group_nudge_prompt|new_group_chat_prompt|send_if_empty)$/;
const PRIVATE =
  /proxy|password|secret|key|url|endpoint|account|auth|region|project|deployment|^custom_(?:in|ex)clude|^azure|^vertex/i;
const READ = /^(?:prompts|prompt_order|extensions|names_behavior|custom_prompt_post_processing)$/;

/** Names each setting that the stack does not carry. */
export function reportSettings({ settings, formats }: Preset, report: Report): void {
  for (const [key, value] of Object.entries(settings)) {
    if (Object.hasOwn(formats, key) || READ.test(key) || isModelSetting(key) || value === "" || value === null)
      continue;
    if (PRIVATE.test(key)) {
      report.add("changed", "Connection and account settings are left out.");
    } else if (OTHER_TURNS.test(key)) {
      report.add("changed", "Pi has no group chats, continuations or impersonation, so their texts are left out.", key);
    } else {
      report.add("changed", "Settings of SillyTavern and its providers are left out.", key);
    }
  }
  if (settings.names_behavior === 1)
    report.add("changed", "Pi's messages have no name field, so `names_behavior` has no effect.");
  if (settings.names_behavior === NAMES_AS_PREFIX)
    report.add("converted", "For `names_behavior`, two rules put the speaker's name before each message.");
  for (const key of (["main_prompt", "nsfw_prompt", "jailbreak_prompt"] as const).filter((old) => formats[old]))
    report.add("converted", "These keys of 2023 give their built-in prompts' text, in place of any other.", key);
  if (settings.custom_prompt_post_processing) {
    const sentence = "Prompt post-processing is not applied. `context.mergeConsecutiveRoles` joins neighbouring items.";
    report.add("manual", sentence, "custom_prompt_post_processing");
  }
  if (
    settings.use_sysprompt === false &&
    /^(?:claude|makersuite|vertexai)$/.test(String(settings.chat_completion_source))
  )
    report.add("changed", "The first system prompts form the system prompt, although `use_sysprompt` is off.");
  if (formats.squash_system_messages)
    report.add("converted", "With `squash_system_messages`, neighbouring system prompts are joined by one newline.");
}

/** The parts of a card that the preset has no place for, and those that no stack has. */
export function reportCard(
  card: Card | undefined,
  prompts: Pick<ListedPrompt, "identifier" | "name" | "enabled">[],
  report: Report,
): void {
  if (!card) {
    report.add("manual", "With no `--card`, the character and example markers have only what `--set` gave.");
    return;
  }
  report.add("converted", "The card fills the markers and the card macros, through the stack's variables.", card.name);
  const positions = card.character_book ? positionsIn(card.character_book) : [];
  const parts = {
    main: card.system_prompt,
    charDescription: card.description,
    charPersonality: card.personality,
    scenario: card.scenario,
    worldInfoBefore: positions.includes("before"),
    worldInfoAfter: positions.includes("after"),
    dialogueExamples: card.mes_example,
    jailbreak: card.post_history_instructions,
  };
  for (const [identifier, part] of Object.entries(parts)) {
    const prompt = prompts.find((candidate) => candidate.identifier === identifier);
    if (part && !prompt?.enabled)
      report.add(
        "manual",
        "The card has text for these prompts, but the preset has them off.",
        prompt?.name ?? identifier,
      );
  }
  for (const key of card.unread) report.add("changed", "These fields of the card are no part of a prompt.", key);
}

/** The names that are still placeholders, and the variables that a macro of the same name hides. */
export function reportNames(given: Record<string, string>, report: Report): void {
  for (const [name, value] of Object.entries(DEFAULT_NAMES)) {
    const remedy = `Edit the stack's variables, or import with \`--set ${name}=NAME\`.`;
    if (!given[name]) report.add("manual", `\`{{${name}}}\` is "${value}". ${remedy}`);
  }
  for (const name of Object.keys(given).filter((key) => !isForeign(key) && !isCharacterField(key))) {
    const field = findMacro(name)?.field;
    const remedy = field ? ` Set \`${field}\` instead.` : "";
    report.add("manual", `SillyTavern's macro of the same name does not read these variables.${remedy}`, name);
  }
}

/** SillyTavern knows which models take a prefill. A stack is sent as it stands. */
export function reportClosingReply(items: Item[], report: Report): void {
  const sent = items.filter(
    ({ enabled, content, slot }) =>
      enabled && (content === undefined ? slot !== "lore" : mayPrint(parseTemplate(sillyTavern, content).nodes)),
  );
  const listed = sent.findLast((item) => item.depth === undefined);
  const newest = sent.filter((item) => item.depth === 0).sort((a, b) => (a.depthOrder ?? 0) - (b.depthOrder ?? 0));
  const last = listed?.kind === "slot" ? newest.at(-1) : listed;
  if (last?.role !== "assistant") return;
  report.add(
    "manual",
    "The request ends with an assistant item. If the model refuses it, make it a user item.",
    last.name,
  );
}

/** What other extensions keep in a preset or a card: a linked lorebook, or scripts. */
export function reportExtensions(extensions: unknown, report: Report): void {
  for (const [key, value] of Object.entries(isRecord(extensions) ? extensions : {})) {
    if (!value || ["regex_scripts", "depth_prompt", "talkativeness", "fav"].includes(key)) continue;
    if (key === "world")
      report.add("manual", "The card links a lorebook. If it does not embed that book, import it with `--into`.");
    else report.add("manual", "The data of SillyTavern extensions is left out, and their JavaScript never runs.", key);
  }
}

/** Macros that will be sent as they are written, and names that have no value yet. */
export function reportMacros(
  items: Pick<Item, "name" | "content" | "enabled">[],
  variables: Record<string, string>,
  report: Report,
): void {
  const texts = [...items, ...Object.entries(variables).map(([name, content]) => ({ name, content, enabled: true }))];
  const isUnset = (macro: string): boolean => ownValue(variables, macro) === undefined;
  for (const { name, content = "", enabled } of texts) {
    const { nodes, problems } = parseTemplate(sillyTavern, content);
    const used = new Set<string>();
    visitExpressions(nodes, (expression) => used.add(expression.name));
    const unknown = [...used].filter((macro) => isForeign(macro) && isUnset(macro));
    const section = enabled ? "manual" : "changed";
    const where = enabled ? "" : " in disabled items";
    for (const macro of unknown)
      report.add(section, `Unknown macros${where} are sent as written, as in SillyTavern.`, `{{${macro}}} in ${name}`);
    if (problems.some(({ level }) => level === "error"))
      report.add(
        section,
        `Prompts${where} that are nested too deeply cannot run. Mend them, or leave them disabled.`,
        name,
      );
    else if (problems.length)
      report.add(
        section,
        `Macros${where} that lack a closing tag or have the wrong arguments are sent as written.`,
        name,
      );
    for (const macro of [...used].filter((known) => enabled && isUnset(known) && settingValue(known) !== undefined))
      report.add(
        "changed",
        "Macros for SillyTavern's own settings print a stock value, or the stack variable of their name.",
        `{{${macro}}} in ${name}`,
      );
    if (enabled && used.has("summary") && !variables.summary)
      report.add("changed", "`{{summary}}` is empty unless you set the stack variable `summary`.", name);
    if (enabled && [...used].some((macro) => /^\$|globalvar$/.test(macro)))
      report.add("changed", "Global variables last for the Pi session, as local ones do.", name);
    if (enabled && /<\/(?:user|char|bot|group)>/i.test(content))
      report.add(
        "manual",
        "A tag such as `<user>` turns into the name, as in SillyTavern. Rename it if it is meant as XML.",
        name,
      );
  }
}
