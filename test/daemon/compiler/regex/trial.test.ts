import { expect, test } from "vitest";
import { tryInStack } from "../../../../daemon/compiler/regex/trial.ts";
import { createRegistry } from "../../../../daemon/compiler/registry.ts";
import { renderTurn } from "../../../../daemon/compiler/render.ts";
import { sampleFacts } from "../../../../daemon/compiler/samples.ts";
import { BENCH_PLACES } from "../../../../shared/bench.ts";
import { stackSchema } from "../../../../shared/stack-schema.ts";
import { user } from "../../../support/conversation.ts";

const HIDE = { id: "hide", stage: "compiled", pattern: "key", replace: "#" };
const HISTORY = { kind: "slot", id: "history", slot: "chat-history" };

/** Tries the last of the rules. */
function bench(rules: object[], subject: Parameters<typeof tryInStack>[1], items: object[] = [HISTORY]) {
  const stack = stackSchema.parse({ id: "a", items, regex: { rules } });
  const context = { stack, registry: createRegistry(), sessionVariables: {}, now: 0, random: () => 0 };
  return tryInStack(
    {
      stack,
      rule: stack.regex!.rules.at(-1)!,
      facts: sampleFacts(stack, "/project"),
      render: async ({ place, ...situation }) => (await renderTurn({ ...context, ...situation }, place)).turn,
    },
    subject,
  );
}

test.each<[object, string[]]>([
  [{ frequency: "request" }, [...BENCH_PLACES]],
  [{}, ["message", "reply", "system"]],
  [{ stage: "history", roles: ["user"] }, ["message"]],
  [{ targets: ["system"] }, ["system"]],
  [{ effect: "finalize" }, ["reply"]],
  [{ enabled: false }, []],
])("a rule with %j changes a sample in %j, and misses the other places", async (settings, reached) => {
  for (const place of BENCH_PLACES) {
    const { results, missed } = await bench([{ ...HIDE, ...settings }], { text: "a key", place });
    expect(
      results.map(({ after }) => after),
      place,
    ).toEqual(reached.includes(place) ? ["a #"] : []);
    expect(missed).toEqual(BENCH_PLACES.filter((it) => !reached.includes(it)));
  }
});

test("a history rule misses a message that a block prints again", async () => {
  const echo = { kind: "block", id: "echo", role: "user", content: "{{lastUserMessage}}" };
  expect((await bench([{ ...HIDE, stage: "history" }], undefined, [HISTORY, echo])).missed).toContain("message");
});

test("a rule sees what the earlier ones left, and a finalize rule leaves the past alone", async () => {
  const earlier = { ...HIDE, id: "first", pattern: "lock", replace: "key" };
  expect((await bench([earlier, HIDE], [user("a lock")])).results).toMatchObject([{ before: "a key", after: "a #" }]);
  expect((await bench([{ ...HIDE, effect: "finalize" }], [{ ...user("a key"), role: "assistant" }])).results).toEqual(
    [],
  );
});
