import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { SAMPLERS } from "../../shared/sampling.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import { refusalOf } from "../connection/api.ts";
import { type MessageKey, t } from "../i18n/index.ts";
import { namesOf } from "../items/item.ts";
import { baseName } from "../ui/files.ts";

/** The labels that the forms give to the file's keys, by their path without indices. */
const LABELS = new Map<string, MessageKey>([
  ["id", "common.id"],
  ["name", "details.name"],
  ["description", "details.description"],
  ["mode", "details.mode"],
  ["autoActivate", "details.autoActivate"],
  ["variables", "tabs.variables"],
  ["parameters", "tabs.parameters"],
  ["context", "tabs.context"],
  ["context.followUps", "context.followUps"],
  ["context.mergeConsecutiveRoles", "context.merge"],
  ["context.mergeSeparator", "context.separator"],
  ["context.allowDuplicateChatHistory", "context.duplicateHistory"],
  ["context.extensionSections", "context.extensionSections"],
  ["defaults", "tabs.context"],
  ["defaults.syntheticMessagesVisible", "context.showCustom"],
  ["defaults.unresolvedMacroPolicy", "context.unresolved"],
  ...(["model", "thinkingLevel", "sampling"] as const).map((key) => [key, `model.${key}`] as const),
  ...SAMPLERS.map((key) => [`sampling.${key}`, `model.${key}`] as const),
  ["compaction", "tabs.model"],
  ["compaction.instructions", "model.compaction"],
  ["tools", "policy.tools"],
  ["tools.initial", "policy.initialList"],
  ["skills", "policy.skills"],
  ...(["tools", "skills"] as const).flatMap((resource) =>
    (["allow", "deny"] as const).map((list) => [`${resource}.${list}`, `policy.${list}List`] as const),
  ),
  ["items", "tabs.items"],
  ["items.id", "common.id"],
  ["items.content", "items.text"],
  ["items.file", "items.text"],
  ["extends", "details.extends"],
  ["secrets", "tabs.secrets"],
  ...(["files", "env", "patterns", "allow", "restoreIn"] as const).map(
    (key) => [`secrets.${key}`, `secrets.${key}`] as const,
  ),
  ["items.when", "items.when"],
  ...(
    ["role", "slot", "options", "depth", "depthOrder", "optional", "keep", "greeting", "deferred", "squash"] as const
  ).map((key) => [`items.${key}`, `items.${key}`] as const),
  ["lore", "tabs.lore"],
  ...(["books", "characterBook", "budget", "scanDepth"] as const).map((key) => [`lore.${key}`, `lore.${key}`] as const),
  ["regex", "tabs.regex"],
  ["regex.rules", "rules.title"],
  ["regex.rules.id", "common.id"],
  ...(
    [
      "pattern",
      "flags",
      "replace",
      "stage",
      "effect",
      "frequency",
      "targets",
      "roles",
      "trimStrings",
      "macros",
      "minDepth",
      "maxDepth",
      "maxMessages",
      "maxChars",
    ] as const
  ).map((key) => [`regex.rules.${key}`, `rules.${key}`] as const),
]);

/** Such as `Greeting › Text`: a position like `items[212].content` is of no help in the forms. */
export function placeOf({ itemId, ruleId, path, line, file = "" }: Diagnostic, stack?: StackFile): string {
  if (!path) return line ? t("problems.line", { line }) : baseName(file);
  const keys = path.replace(/\[\d*\]/g, "").split(".");
  const labels = keys.map((key, index) => {
    const label = LABELS.get(keys.slice(0, index + 1).join("."));
    return label ? t(label) : key;
  });
  if (itemId) labels.splice(0, 1, namesOf(stack?.items).get(itemId) ?? itemId);
  else if (ruleId) labels.splice(0, 2, namesOf(stack?.regex?.rules).get(ruleId) ?? ruleId);
  return labels.join(" › ");
}

/** The checks whose own words name keys and values that a form shows under other names. */
const REWORDED = new Map<string, MessageKey>([
  ["invalid-depth", "problems.depths"],
  ["invalid-finalize", "problems.finalize"],
  ["invalid-macros", "problems.macros"],
  ["frequency-unused", "problems.frequency"],
]);

function labelOf(path: string): string {
  const label = LABELS.get(path);
  return label ? `“${t(label)}”` : path;
}

/** The daemon words its complaints for someone who writes JSON. */
export function inFormWords(problem: Diagnostic): Diagnostic {
  const reworded = REWORDED.get(problem.code);
  if (reworded) return { ...problem, message: t(reworded) };
  if (problem.code !== "invalid-value")
    return { ...problem, message: problem.message.replace(/\bcontext\.\w+/g, labelOf) };
  const [, least] = /^must be (-?\d+) or more/.exec(problem.message) ?? [];
  if (least) return { ...problem, message: t("problems.atLeast", { least }) };
  const [, most] = /^must be (\d+) or less/.exec(problem.message) ?? [];
  if (most) return { ...problem, message: t("problems.atMost", { most }) };
  return /^(is missing|must not be empty)/.test(problem.message)
    ? { ...problem, message: t("problems.needed") }
    : problem;
}

/** For showing a problem away from its field. */
export function withPlace(problem: Diagnostic, stack?: StackFile): Diagnostic {
  return { ...problem, message: `${placeOf(problem, stack)}: ${inFormWords(problem).message}` };
}

/** Why the daemon refused a draft. One that only the JSON tab can show keeps the line and the key's own name. */
export function failureText(error: unknown, stack?: StackFile): string {
  const cause = refusalOf(error)?.diagnostics?.find(({ level }) => level === "error");
  return cause && stack ? t("problems.noLoad", { cause: withPlace(cause, stack).message }) : errorText(error);
}
