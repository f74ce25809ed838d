/** What each API takes of a stack's `sampling`. This follows Pi's adapters and the providers' documentation. */
import type { Facts } from "./facts.ts";
import type { Sampling } from "./stack-schema.ts";
import { listOf } from "./text.ts";

export const SAMPLERS = [
  "temperature",
  "topP",
  "topK",
  "frequencyPenalty",
  "presencePenalty",
  "maxTokens",
  "stop",
  "seed",
] as const;

export type Sampler = (typeof SAMPLERS)[number];
export type SamplingValues = Pick<Sampling, Sampler>;
type Target = Pick<Facts, "model" | "traits">;

/** Where a payload has its samplers, and their names there. */
export interface SamplerFields {
  within?: string;
  names: Partial<Record<Sampler, string>>;
}

/** A thinking budget has at least this many tokens, and so has the answer that follows it. */
export const LEAST_BUDGET = 1024;
const LEAST_RESPONSES_CAP = 16;
/** Chat Completions has no top_k and takes four stop texts. These servers go beyond it. */
const LENIENT_PROVIDERS = /openrouter|llama|lm-?studio|vllm|kobold|together|fireworks/i;

const PLAIN = { temperature: "temperature", topP: "topP", maxTokens: "maxTokens" };
const SNAKE = { temperature: "temperature", topP: "top_p" };
const PENALTIES = { frequencyPenalty: "frequencyPenalty", presencePenalty: "presencePenalty" };
const RESPONSES = { names: { ...SNAKE, maxTokens: "max_output_tokens" } };
const GEMINI = {
  within: "config",
  names: { ...PLAIN, ...PENALTIES, topK: "topK", maxTokens: "maxOutputTokens", stop: "stopSequences", seed: "seed" },
};

export const SAMPLER_FIELDS: Record<string, SamplerFields> = {
  "openai-completions": {
    names: {
      ...SNAKE,
      topK: "top_k",
      frequencyPenalty: "frequency_penalty",
      presencePenalty: "presence_penalty",
      maxTokens: "max_completion_tokens",
      stop: "stop",
      seed: "seed",
    },
  },
  "openai-responses": RESPONSES,
  "azure-openai-responses": RESPONSES,
  "openai-codex-responses": { names: { maxTokens: "max_output_tokens" } },
  "anthropic-messages": { names: { ...SNAKE, topK: "top_k", maxTokens: "max_tokens", stop: "stop_sequences" } },
  "bedrock-converse-stream": { within: "inferenceConfig", names: { ...PLAIN, stop: "stopSequences" } },
  "google-generative-ai": GEMINI,
  "google-vertex": GEMINI,
  "google-interactions": { within: "generation_config", names: { maxTokens: "max_output_tokens" } },
  "mistral-conversations": { names: { ...PLAIN, ...PENALTIES, stop: "stop", seed: "randomSeed" } },
  "pi-messages": { within: "options", names: { temperature: "temperature", maxTokens: "maxTokens" } },
};

/** 4.6 for `claude-opus-4-6`, and 4 for `claude-opus-4-20250514`. */
export function versionOf(family: string, id: string): number {
  const [, major = "0", minor = "0"] =
    new RegExp(String.raw`${family}-(?:[a-z]+-)?(\d+)(?:[.-](\d)(?!\d))?`).exec(id) ?? [];
  return Number(`${major}.${minor}`);
}

type Refusal = [applies: boolean, samplers: readonly Sampler[], reason: string];

function refusalsOf(sampling: SamplingValues, { model, traits }: Target): Refusal[] {
  const { api = "", id = "", provider = "" } = model ?? {};
  const { compat = {}, thinkingLevel = "off", isSignedIn = false } = traits ?? {};
  const { temperature = 0, topP = 1, maxTokens = Infinity, stop = [] } = sampling;
  const lacking = SAMPLERS.filter((sampler) => !SAMPLER_FIELDS[api]?.names[sampler]);
  const thinks = thinkingLevel !== "off";
  const isClaude = api === "anthropic-messages" || (api.startsWith("bedrock") && id.includes("claude"));
  const isResponses = api.endsWith("responses");
  const isGemini = api.startsWith("google");
  const isStrict = api === "openai-completions" && !LENIENT_PROVIDERS.test(provider);
  const gpt = id.includes("-chat") ? 0 : versionOf("gpt", id);
  const alwaysReasons = /^o\d/.test(id) || gpt === 5;
  const isFixed = compat.supportsTemperature === false || compat.supportsMidConvoEffort === true;
  const hasBudget = isClaude && thinks && !(compat.forceAdaptiveThinking ?? compat.supportsMidConvoEffort);
  const randomness = ["temperature", "topP", "topK", "frequencyPenalty", "presencePenalty"] as const;
  return [
    [true, lacking, `not in the API ${api}`],
    [isStrict, ["topK"], "not in OpenAI's API"],
    [api === "openai-responses" && provider === "openai" && isSignedIn, SAMPLERS, "not with a ChatGPT sign-in"],
    [isFixed || alwaysReasons, randomness, "fixed for this model"],
    [thinks && (isResponses || gpt > 5), randomness, "not while thinking is on"],
    [isClaude && thinks, topP < 0.95 ? randomness : ["temperature", "topK"], "not while thinking is on"],
    [isClaude && temperature > 1, ["temperature"], "at most 1"],
    [api.startsWith("mistral") && temperature > 1.5, ["temperature"], "at most 1.5"],
    [
      isClaude && !thinks && versionOf("claude", id) > 4 && sampling.temperature !== undefined && temperature <= 1,
      ["topP"],
      "not together with temperature",
    ],
    [isGemini && versionOf("gemini", id) >= 2.5, ["frequencyPenalty", "presencePenalty"], "fixed for this model"],
    [compat.supportsMaxOutputTokens === false, ["maxTokens"], "fixed for this model"],
    [isResponses && maxTokens < LEAST_RESPONSES_CAP, ["maxTokens"], `at least ${LEAST_RESPONSES_CAP}`],
    [hasBudget && maxTokens < 2 * LEAST_BUDGET, ["maxTokens"], `at least ${2 * LEAST_BUDGET} while thinking is on`],
    [isStrict && (alwaysReasons || gpt > 5), ["stop"], "not for this model"],
    [isStrict && stop.length > 4, ["stop"], "at most 4 texts"],
    [isGemini && stop.length > 5, ["stop"], "at most 5 texts"],
    [isClaude && stop.some((text) => !text.trim()), ["stop"], "no text of only white space"],
  ];
}

/** The values that the model takes, and one sentence on the others. Until its route is known, a model takes all. */
export function fitSampling(sampling: SamplingValues, target: Target): { values: SamplingValues; warning?: string } {
  const given = SAMPLERS.filter((sampler) => sampling[sampler] !== undefined && String(sampling[sampler]));
  const isUnknown = ["pi-virtual", "sample", undefined].includes(target.model?.api);
  const refusals = isUnknown || !given.length ? [] : refusalsOf(sampling, target);
  const reasonFor = (sampler: Sampler): string | undefined =>
    refusals.find(([applies, samplers]) => applies && samplers.includes(sampler))?.[2];
  const taken = given.filter((sampler) => !reasonFor(sampler));
  const refused = [...Map.groupBy(given.filter(reasonFor), reasonFor)].map(
    ([reason, samplers]) => `${listOf(samplers, "and")} (${reason})`,
  );
  return {
    values: Object.fromEntries(taken.map((sampler) => [sampler, sampling[sampler]])),
    warning: refused.length ? `Left out, since ${target.model?.id} would refuse it: ${refused.join("; ")}.` : undefined,
  };
}
