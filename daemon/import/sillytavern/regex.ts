import * as z from "zod";
import { ownValue } from "../../../shared/json.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { patternFault } from "../../compiler/regex/replacer.ts";
import { LORE_ROLE } from "../../compiler/regex/selection.ts";
import { list, object, text, truthy } from "./fields.ts";
import { slugOf, type UniqueIds } from "./ids.ts";
import type { Report } from "./report.ts";

const ROLE_OF_PLACEMENT = new Map([
  [1, "user"],
  [2, "assistant"],
  [5, LORE_ROLE],
]);
const MACRO_MODES = ["replace", "pattern", "escaped-pattern"] as const;
const MACRO = /\{\{|\\[{}]|(?<![$?k])<(?:user|bot|char|group|charIfNotGroup)>/i;

/** Anything but a whole number from 0 up means no limit. */
const depthLimit = z
  .union([z.number(), z.string().trim().min(1).transform(Number)])
  .pipe(z.int().min(0))
  .optional()
  .catch(undefined);

const scriptSchema = object({
  id: z.string().optional().catch(undefined),
  scriptName: text,
  findRegex: text,
  replaceString: text,
  trimStrings: list(text),
  placement: z.array(z.unknown()).catch([]),
  disabled: truthy,
  promptOnly: truthy,
  markdownOnly: truthy,
  runOnEdit: truthy,
  substituteRegex: z.coerce.number().catch(0),
  minDepth: depthLimit,
  maxDepth: depthLimit,
});

type Script = z.output<typeof scriptSchema>;

/** `/body/flags`, or a bare pattern. Only the first line counts, and odd flags make it all the pattern. */
function readPattern(findRegex: string): Pick<Rule, "pattern" | "flags"> {
  const line = /.+/.exec(findRegex)?.[0] ?? "";
  const close = line.lastIndexOf("/");
  if (!line.startsWith("/") || close < 2) return { pattern: line, flags: "" };
  const flags = /^[a-z]*/i.exec(line.slice(close + 1))?.[0] ?? "";
  const isUsable = /^[gimsu]*$/.test(flags) && new Set(flags).size === flags.length;
  return isUsable ? { pattern: line.slice(1, close), flags } : { pattern: findRegex, flags: "" };
}

/** In a script, only `{{match}}`, `$1` and `$<name>` are references, and one to no group is empty. */
function toReplacement(replaceString: string, pattern: string, flags: string): string {
  // The empty alternative matches at once, so the user's pattern never runs here.
  const match = new RegExp(`|${pattern}`, flags).exec("");
  return replaceString
    .replace(/\{\{match\}\}/gi, () => "$0")
    .replace(/\$(?:(\d+)|<([^>]{1,200})>)?/g, (reference, number?: string, name?: string) => {
      if (name !== undefined) return match?.groups ? reference : "";
      if (number === undefined) return "$$";
      if (Number(number) === 0) return "$&";
      return Number(number) < Math.min(match?.length ?? 0, 100) ? `$${Number(number)}` : "";
    });
}

function whyReportOnly(script: Script, roles: string[], isValid: boolean): string | undefined {
  if (script.markdownOnly && !script.promptOnly) return "that change only the display";
  if (!isValid) return "whose pattern is empty or invalid";
  if (!roles.length) return "whose placement is neither user input nor AI output";
  if (script.promptOnly && (script.minDepth ?? 0) > (script.maxDepth ?? Infinity)) return "whose depth range is empty";
  return undefined;
}

function toRule(script: Script, ids: UniqueIds, report: Report): Rule | undefined {
  const { scriptName: name, promptOnly, markdownOnly, disabled, placement, findRegex } = script;
  const { pattern, flags } = readPattern(findRegex);
  const mode = MACRO.test(pattern) ? (MACRO_MODES[script.substituteRegex] ?? "replace") : "replace";
  const testable = mode === "replace" ? pattern : pattern.replace(/\{\{[^{}]*\}\}/g, "_");
  // Lore is no stored message, so only a script for the prompt reaches it.
  const roles = [...ROLE_OF_PLACEMENT]
    .filter(([number, role]) => placement.includes(number) && (promptOnly || role !== LORE_ROLE))
    .map(([, role]) => role);
  const reason = whyReportOnly(script, roles, pattern !== "" && !patternFault(testable, flags));
  if (reason) {
    const matters = !disabled && (promptOnly || !markdownOnly);
    return void report.add(matters ? "manual" : "changed", `Regex scripts ${reason} are not converted.`, name);
  }
  if (!promptOnly)
    report.add("changed", "Regex scripts that rewrite the stored message change only what is sent.", name);
  else if (markdownOnly)
    report.add("changed", "Regex scripts for both prompt and display change only what is sent.", name);
  else report.add("converted", `Prompt-only regex scripts are ${disabled ? "disabled " : ""}history rules.`, name);
  if (placement.length > roles.length)
    report.add(
      "changed",
      "These rules do not run on commands or reasoning, and only prompt scripts run on lore.",
      name,
    );

  const replace = toReplacement(script.replaceString, testable, flags);
  const trimStrings = script.trimStrings.filter(Boolean);
  const hasMacros = mode !== "replace" || [replace, ...trimStrings].some((part) => MACRO.test(part));
  if (/\{\{(?:[^{}]{0,200}\$[\d&<]|\s*(?:random|roll|pick|(?:set|add|inc|dec)\w{0,6}var))/i.test(replace))
    report.add(
      "manual",
      "The macros of these rules run once for a turn, not for each match, and set no variables.",
      name,
    );
  return {
    id: ids.take(slugOf(name) || "regex"),
    name,
    enabled: !disabled,
    stage: "history",
    effect: "outgoing",
    pattern,
    flags,
    replace,
    trimStrings: trimStrings.length ? trimStrings : undefined,
    macros: hasMacros ? mode : undefined,
    roles,
    // A stored message was rewritten on arrival, so it stays so at every depth.
    ...(promptOnly && { minDepth: script.minDepth, maxDepth: script.maxDepth }),
    source: { sillytavern: script },
  };
}

export function convertScripts(scripts: unknown, ids: UniqueIds, report: Report): Rule[] {
  return [scripts ?? []].flat().flatMap((value: unknown, index) => {
    const script = scriptSchema.safeParse(value).data;
    if (!script) report.add("manual", "Regex scripts that cannot be read are not converted.", `number ${index + 1}`);
    return (script && toRule({ ...script, scriptName: script.scriptName || `Script ${index + 1}` }, ids, report)) ?? [];
  });
}

/** A stored message is rewritten on arrival, then come the scripts for the prompt, and the speakers' names are last. */
function stepOf({ source, pattern }: Rule): number {
  return ownValue(source?.sillytavern, "promptOnly") === false ? 0 : !source && pattern === "^" ? 2 : 1;
}

export function inRunningOrder(rules: Rule[]): Rule[] {
  return rules.toSorted((a, b) => stepOf(a) - stepOf(b));
}

/** For a stack that inherits rules: each of its own names the one that it must run before. */
export function amongInherited(rules: Rule[], inherited: Rule[]): Rule[] {
  return inRunningOrder(rules).map((rule) => ({
    ...rule,
    before: inherited.find((other) => stepOf(other) > stepOf(rule))?.id,
  }));
}

/** SillyTavern's way of putting the speaker's name before each message. */
export function nameRules(ids: UniqueIds): Rule[] {
  return Object.entries({ user: "{{user}}: ", assistant: "{{char}}: " }).map(([role, replace]) => ({
    id: ids.take(`${role}-name`),
    enabled: true,
    stage: "history",
    effect: "outgoing",
    pattern: "^",
    flags: "",
    replace,
    macros: "replace",
    roles: [role],
  }));
}
