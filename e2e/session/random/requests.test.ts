import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { API_NAMES, type ApiName } from "../../support/provider.ts";
import { test } from "../../support/test.ts";
import { sources, stacks, writeProtected } from "./stacks.ts";
import { CONVERSATION_STEPS, turn } from "./steps.ts";
import { KEY, LENGTH, SEED, Trial } from "./trial.ts";

const BINDS_THINKING = "gpt-6.2";
const MODEL_IDS: Record<ApiName, string[]> = {
  openai: ["offline-model"],
  anthropic: ["claude-sonnet-4-5", "claude-sonnet-4-6"],
  responses: ["gpt-5", BINDS_THINKING],
  gemini: ["gemini-2.5-pro", "gemini-3-pro"],
};

/** Other extensions, which load before ours. */
const NEIGHBOURS: Record<string, ExtensionFactory> = {
  reminder: (pi) =>
    pi.on("context", ({ messages }) => ({
      messages: [...messages, { role: "user", content: `Remember ${KEY}.`, timestamp: Date.now() }],
    })),
  section: (pi) =>
    pi.on("before_agent_start", ({ systemPromptOptions }, ctx) => {
      systemPromptOptions.sections.weather = `${KEY} opens log ${ctx.sessionManager.getBranch().length}.`;
    }),
  forcedPrompt: (pi) =>
    pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\n\nAlso ${KEY}.` })),
};

const MODELS = API_NAMES.flatMap((api) => [false, true].map((midConversation) => ({ api, midConversation })));

test.for(MODELS)(
  "random stacks and conversations on $api, with system messages in mid-conversation: $midConversation",
  { timeout: LENGTH && 0 },
  async (choice, { project }) => {
    const { api, midConversation } = choice;
    const cases = fc.record({
      stack: stacks,
      source: sources,
      id: fc.constantFrom(...MODEL_IDS[api]),
      reasoning: fc.boolean(),
      neighbours: fc.oneof(fc.constant([]), fc.subarray(Object.keys(NEIGHBOURS))),
      steps: fc.array(fc.oneof(...CONVERSATION_STEPS), { maxLength: 6, size: "max" }),
      last: turn,
    });
    const property = fc.asyncProperty(cases, ({ stack, source, id, reasoning, neighbours, steps, last }) => {
      writeProtected(project, stack, source);
      project.write("AGENTS.md", `The gate opens to ${KEY}.`);
      const model = { id, reasoning, compat: { supportsMidConvoSystemMessages: midConversation } };
      const before = neighbours.map((name) => NEIGHBOURS[name]!);
      const bindsThinking = id === BINDS_THINKING && reasoning && !before.length;
      return new Trial(project, { api, model, before, bindsThinking }).run([...steps, last]);
    });
    // Each model gets cases of its own.
    const seed = SEED * 100 + MODELS.indexOf(choice);
    await fc.assert(property, { seed, numRuns: LENGTH ?? 10 });
  },
);
