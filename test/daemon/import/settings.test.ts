import { expect, test } from "vitest";
import { card, convert, HISTORY, listedUnder, preset } from "../../support/tavern.ts";

const imported = (settings: object) => convert(preset([HISTORY], settings));

test.each([preset([HISTORY]), card()])("tools are denied unless kept, and summaries tell a story", (file) => {
  expect(convert(file).stack).toMatchObject({
    tools: { deny: ["*"] },
    compaction: { instructions: expect.stringContaining("story") },
  });
  expect(convert(file, { keepTools: true }).stack.tools).toBeUndefined();
});

test("samplers and reply length come along", () => {
  const penalties = { frequency_penalty: 0.2, presence_penalty: -0.1 };
  const { stack } = imported({
    temperature: 0,
    top_p: "0.9",
    top_k: 40,
    seed: 0,
    openai_max_tokens: 600,
    ...penalties,
  });
  expect(stack.sampling).toEqual({
    temperature: 0,
    topP: 0.9,
    topK: 40,
    seed: 0,
    maxTokens: 600,
    frequencyPenalty: 0.2,
    presencePenalty: -0.1,
  });
});

test("neutral samplers go unsaid, and unusable ones are reported", () => {
  const neutral = { top_p: 1, top_k: 0, seed: -1, frequency_penalty: 0, n: 1, top_a: null, verbosity: "auto" };
  const { stack, report } = imported({ ...neutral, temperature: 5, openai_max_tokens: "many", min_p: 0.05 });
  expect(stack.sampling).toBeUndefined();
  expect(listedUnder(report, "out of range")).toEqual(["temperature: 5", "openai_max_tokens: many"]);
  expect(listedUnder(report, "no such samplers")).toEqual(["min_p: 0.05"]);
});

test.each([
  ["auto", undefined],
  ["min", "low"],
  ["medium", "medium"],
  ["max", "high"],
  ["constructor", undefined],
])("the effort %s is the thinking level %s", (reasoning_effort, level) => {
  expect(imported({ reasoning_effort }).stack.thinkingLevel).toBe(level);
});
