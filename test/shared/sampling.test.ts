import { expect, test } from "vitest";
import { fitSampling, type SamplingValues } from "../../shared/sampling.ts";

const BOTH = { temperature: 0.5, topP: 0.9 };
const THINKS = { thinkingLevel: "high" };

test.each<[string, object, SamplingValues, string[]]>([
  ["anthropic-messages anthropic claude-sonnet-4-20250514", {}, BOTH, ["temperature", "topP"]],
  ["anthropic-messages anthropic claude-sonnet-4-5", {}, BOTH, ["temperature"]],
  ["anthropic-messages anthropic claude-sonnet-4-5", {}, { ...BOTH, temperature: 1.2 }, ["topP"]],
  ["anthropic-messages anthropic claude-sonnet-4-5", THINKS, { ...BOTH, topK: 4, maxTokens: 2047 }, []],
  ["anthropic-messages anthropic claude-sonnet-4-5", THINKS, { topP: 0.95, maxTokens: 2048 }, ["topP", "maxTokens"]],
  ["anthropic-messages anthropic claude-opus-4-7", { compat: { supportsTemperature: false } }, BOTH, []],
  ["anthropic-messages anthropic claude-haiku-4-5", {}, { stop: ["\n"] }, []],
  ["openai-responses openai gpt-5.1", {}, { ...BOTH, maxTokens: 15 }, ["temperature", "topP"]],
  ["openai-responses openai gpt-5.1", THINKS, { ...BOTH, maxTokens: 16 }, ["maxTokens"]],
  ["openai-responses openai gpt-5.1", { isSignedIn: true }, { ...BOTH, maxTokens: 99 }, []],
  ["openai-completions openai o3", {}, { ...BOTH, stop: ["x"], seed: 1 }, ["seed"]],
  ["openai-completions groq some", {}, { topK: 4, stop: [..."abcde"] }, []],
  ["openai-completions openrouter some", {}, { topK: 4, stop: [..."abcde"] }, ["topK", "stop"]],
  ["google-vertex google gemini-2.5-pro", {}, { temperature: 0, presencePenalty: 1 }, ["temperature"]],
  ["home-made acme some", {}, BOTH, []],
])("%s with %j takes of %j only %j", (name, traits, sampling, taken) => {
  const [api = "", provider = "", id = ""] = name.split(" ");
  const { values, warning = "" } = fitSampling(sampling, {
    model: { api, provider, id, contextWindow: 1 },
    traits: { compat: {}, thinkingLevel: "off", takesImages: false, ...traits },
  });
  expect(Object.keys(values)).toEqual(taken);
  for (const sampler of Object.keys(sampling).filter((key) => !taken.includes(key))) expect(warning).toContain(sampler);
});
