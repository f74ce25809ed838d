/** What an import sets besides the prompts: the model's settings, its tools and its summaries. */
import { ownValue } from "../../../shared/json.ts";
import { type Sampling, type Stack, stackSchema, type ThinkingLevel } from "../../../shared/stack-schema.ts";
import type { Preset } from "./preset.ts";
import type { Report } from "./report.ts";

/** Each with the value at which it does nothing. That is left out, since many models refuse the field itself. */
const SAMPLERS: Record<string, { field?: keyof Sampling; neutral?: number | string }> = {
  temperature: { field: "temperature" },
  top_p: { field: "topP", neutral: 1 },
  top_k: { field: "topK", neutral: 0 },
  frequency_penalty: { field: "frequencyPenalty", neutral: 0 },
  presence_penalty: { field: "presencePenalty", neutral: 0 },
  seed: { field: "seed", neutral: -1 },
  openai_max_tokens: { field: "maxTokens" },
  top_a: { neutral: 0 },
  min_p: { neutral: 0 },
  repetition_penalty: { neutral: 1 },
  n: { neutral: 1 },
  verbosity: { neutral: "auto" },
};

/** SillyTavern sends its two extremes to most models as their neighbours. */
const EFFORTS: Record<string, ThinkingLevel> = { min: "low", low: "low", medium: "medium", high: "high", max: "high" };

export const STORY_SUMMARY = [
  "This conversation is a story, and no piece of work. Summarize it so that it can go on without a seam.",
  "Keep who the characters are, what each wants, knows and hides, and how they stand toward one another.",
  "Keep what has happened, in order, with its names, places, belongings, injuries, promises and open threads.",
  "Keep the narrator's voice, person and tense, and all that the user has asked for out of character.",
  "End with the present scene: where and when it is, who is there, and what was last said and done.",
].join(" ");

export function isModelSetting(key: string): boolean {
  return Object.hasOwn(SAMPLERS, key) || key === "reasoning_effort" || key === "openai_max_context";
}

/** A preset holds secrets, so only what looks like a number or a word is shown. */
function shown(key: string, value: unknown): string {
  return typeof value === "number" || (typeof value === "string" && /^[\w.-]{1,12}$/.test(value))
    ? `${key}: ${value}`
    : key;
}

export function samplingOf({ settings }: Preset, report: Report): Sampling | undefined {
  const sampling: Sampling = {};
  for (const [key, { field, neutral }] of Object.entries(SAMPLERS)) {
    const given = settings[key] ?? "";
    const value = typeof given === "string" && typeof neutral !== "string" ? Number(given) : given;
    if (given === "" || value === neutral) continue;
    const isUsable = field && stackSchema.shape.sampling.safeParse({ [field]: value }).success;
    if (isUsable) Object.assign(sampling, { [field]: value });
    if (isUsable) report.add("converted", "These samplers are in the stack's `sampling`.", shown(key, given));
    else if (field) report.add("manual", "These samplers are out of range, and left out.", shown(key, given));
    else report.add("changed", "A stack has no such samplers, so they are left out.", shown(key, given));
  }
  return Object.keys(sampling).length ? sampling : undefined;
}

export function thinkingLevelOf({ settings }: Preset, report: Report): ThinkingLevel | undefined {
  const effort = settings.reasoning_effort || "auto";
  const level = typeof effort === "string" ? (ownValue(EFFORTS, effort) as ThinkingLevel | undefined) : undefined;
  const subject = shown("reasoning_effort", effort);
  if (level) report.add("converted", `The stack's \`thinkingLevel\` is ${level}.`, subject);
  else if (effort !== "auto") report.add("manual", "This effort is unknown, so Pi's thinking level stays.", subject);
  return level;
}

/** The variable that the size macros read. */
export function contextSizeOf({ settings }: Preset, report: Report): { maxContext?: string } {
  const tokens = Number(settings.openai_max_context);
  if (!Number.isSafeInteger(tokens) || tokens <= 0) return {};
  report.add("changed", "The context size only sets the lore budget and the size macros. Pi summarizes old messages.");
  return { maxContext: String(tokens) };
}

/** A downloaded card must not instruct a model that has a shell. */
export function toolsOf(keepTools: boolean | undefined, report: Report): Stack["tools"] {
  if (keepTools) report.add("manual", "The model keeps Pi's tools, and this text can instruct it. Read it first.");
  else report.add("changed", "The model has no tools. To allow them, remove the stack's `tools`.");
  return keepTools ? undefined : { deny: ["*"] };
}
