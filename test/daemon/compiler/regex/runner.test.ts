import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { viewsOf } from "../../../../daemon/compiler/history.ts";
import { Replacer } from "../../../../daemon/compiler/regex/replacer.ts";
import { RuleRunner } from "../../../../daemon/compiler/regex/runner.ts";
import { finalizeRules, redactionRules } from "../../../../daemon/compiler/regex/selection.ts";
import { type HistoryMessage, textOf } from "../../../../shared/conversation.ts";
import { compile, type Situation } from "../../../support/compile.ts";
import { assistant, call, message, result, user } from "../../../support/conversation.ts";
import { SEEDED } from "../../../support/properties.ts";
import { block, history, load, rule } from "../../../support/stacks.ts";

const COMPILED = { stage: "compiled" };
const REQUEST = { frequency: "request" };
const ITEMS = [block("system", "x"), history(), block("after", "x", "user")];
const CONVERSATION = [user("x"), assistant("x", call("a")), result("a", "x"), user("x")];

/** The system prompt, then one letter for each message: `x` as it was, `o` if the rule changed it. */
async function reach(more: object, stack: object = {}, situation: Situation = {}): Promise<string> {
  const { system, messages } = await compile(
    { items: ITEMS, regex: { rules: [rule("x", "o", more)] }, ...stack },
    { conversation: CONVERSATION, ...situation },
  );
  return `${system} ${messages.map((line) => line.split(" ")[1]).join("")}`;
}

test.each([
  [{}, "x oooox"],
  [{ targets: ["system"] }, "x oooox"],
  [{ enabled: false }, "x xxxxx"],
  [{ effect: "display" }, "x xxxxx"],
  [{ effect: "both" }, "x xxxxx"],
  [{ roles: ["assistant", "toolResult"] }, "x xooxx"],
  [{ roles: [] }, "x xxxxx"],
  [{ minDepth: 1, maxDepth: 2 }, "x xooxx"],
  [{ roles: ["user"], minDepth: 1, maxMessages: 1 }, "x oxxxx"],
  [COMPILED, "o ooooo"],
  [{ ...COMPILED, targets: ["system"] }, "o xxxxx"],
  [{ ...COMPILED, targets: ["messages"], maxDepth: 1 }, "x xxxoo"],
  [{ ...COMPILED, targets: [] }, "x xxxxx"],
  [{ ...COMPILED, roles: ["assistant"] }, "o xoxxx"],
  [{ ...COMPILED, effect: "finalize" }, "x xxxxx"],
])("a rule with %j reaches %j", async (more, expected) => {
  expect(await reach(more)).toBe(expected);
});

test("history rules run where no slot places the history", async () => {
  expect(await reach({}, { items: [block("system", "x")] })).toBe("x oooo");
});

test("compiled rules see Pi's own prompt", async () => {
  const regex = { rules: [rule("BASE\\s+x", "joined", COMPILED)] };
  expect((await compile({ mode: "append", items: ITEMS, regex })).system).toBe("joined");
});

test("rules run in order, the history stage first, on each text part alone, and are counted", async () => {
  const rules = [rule("c", "d", COMPILED), rule("^a", "b"), rule("b", "c"), rule("d", "d", COMPILED)];
  const { messages, plan } = await compile({ regex: { rules } }, { conversation: [user("ab", "a")] });
  expect(messages).toEqual(["user: dd\nd"]);
  expect(plan.entries).toMatchObject([{ patches: [{ rules: ["^a", "b", "c"] }] }]);
  expect(plan.ruleCounts).toEqual([
    { ruleId: "^a", matches: 2, changed: 2 },
    { ruleId: "b", matches: 3, changed: 2 },
    { ruleId: "c", matches: 3, changed: 2 },
    { ruleId: "d", matches: 3, changed: 0 },
  ]);
});

describe("frequency", () => {
  const followUp = [assistant("x", call("b")), result("b", "x")];
  const keepLayout = { context: { followUps: "keep-layout" } };

  test.each([
    [{}, {}, "x xxxxxx"],
    [COMPILED, {}, "o xxxxxx"],
    [REQUEST, {}, "x oooooo"],
    [{ ...REQUEST, ...COMPILED }, {}, "o oooooo"],
    [{}, keepLayout, "x ooooxxx"],
    [REQUEST, keepLayout, "x ooooxoo"],
  ])("on a follow-up, %j in a stack with %j reaches %j", async (more, stack, expected) => {
    expect(await reach(more, stack, { followUp })).toBe(expected);
  });

  test("a rule never runs twice on one text", async () => {
    const regex = { rules: [rule("x", "xx", REQUEST)] };
    const { messages } = await compile({ regex, ...keepLayout }, { conversation: [user("x")], followUp });
    expect(messages).toEqual(["user: xx", "assistant: xx [calls b]", "toolResult: xx"]);
  });

  test("only request rules reach summaries and bash runs", async () => {
    const conversation = ["compactionSummary", "branchSummary", "bashExecution"].map((role) => message(role, "x"));
    expect(await reach({}, {}, { conversation })).toBe("x xxxx");
    expect(await reach(REQUEST, {}, { conversation })).toBe("x ooox");
  });

  test("only request rules reach the message that a block reprints", async () => {
    const items = [block("system", "{{lastUserMessage}}")];
    expect(await reach({}, { items })).toBe("x oooo");
    expect(await reach(REQUEST, { items })).toBe("o oooo");
  });
});

describe("outside a request", () => {
  function rewritten(select: typeof finalizeRules, more: object): string {
    const messages = viewsOf(CONVERSATION);
    new RuleRunner().run(select(load({ regex: { rules: [rule("x", "o", more)] } }).require()), { messages });
    return messages.map((view) => textOf(view.parts)).join("");
  }

  test.each([
    [undefined, "xoxx"],
    [["toolResult"], "xxox"],
    [["user", "assistant", "toolResult"], "xoox"],
  ])("a finalize rule with the roles %j reaches %j", (roles, expected) => {
    expect(rewritten(finalizeRules, { ...COMPILED, effect: "finalize", roles })).toBe(expected);
  });

  test("what is summarized is covered by request rules at any depth", () => {
    expect(rewritten(redactionRules, { ...REQUEST, maxDepth: 0, maxMessages: 1 })).toBe("oooo");
    expect(rewritten(redactionRules, {})).toBe("xxxx");
  });
});

describe("the cache", () => {
  test("keeps apart two copies of a message that different rules reach", async () => {
    const histories = ["one", "two"].map((id) => ({ kind: "slot", id, slot: "chat-history" }));
    const rules = [{ ...rule("x", "y"), stage: "compiled", maxDepth: 0 }];
    const stack = { items: histories, context: { allowDuplicateChatHistory: true }, regex: { rules } };
    const { messages } = await compile(stack, { conversation: [user("x")] });
    expect(messages).toEqual(["user: x", "user: y"]);
  });

  test("spares a rule every message that it has seen", async () => {
    const stack = { regex: { rules: [rule("x", "y"), rule("y", "z")] } };
    await compile(stack, { conversation: CONVERSATION });
    const edits = vi.spyOn(Replacer.prototype, "edits");
    onTestFinished(() => edits.mockRestore());
    await compile(stack, { conversation: [...CONVERSATION, user("new x")] });
    expect(edits.mock.calls).toEqual([["new x"], ["new y"]]);
  });

  const rules = fc.uniqueArray(
    fc.record(
      {
        id: fc.constantFrom("1", "2", "3"),
        stage: fc.constantFrom("history", "compiled"),
        pattern: fc.constantFrom("a", "b+", "^"),
        replace: fc.constantFrom("", "a", "b$&"),
        flags: fc.constantFrom("", "g"),
        trimStrings: fc.subarray(["a", "b"]),
        maxChars: fc.integer({ min: 1, max: 3 }),
        maxDepth: fc.nat(2),
      },
      { requiredKeys: ["id", "stage", "pattern"] },
    ),
    { selector: ({ id }) => id },
  );
  const turns = fc.array(fc.tuple(rules, fc.string({ unit: fc.constantFrom("a", "b") })), { maxLength: 6 });

  test("gives the plan of a cold compile, however the rules change and the history grows", async () => {
    const agrees = fc.asyncProperty(turns, async (steps) => {
      const conversation: HistoryMessage[] = [];
      for (const [current, text] of steps) {
        conversation.push(user(text));
        const stack = { regex: { rules: current } };
        const cached = await compile(stack, { conversation });
        // Results are kept by rules and by part, so new ones of both find nothing.
        const renamed = { regex: { rules: current.map((each) => ({ ...each, id: crypto.randomUUID() })) } };
        const cold = await compile(renamed, { conversation: structuredClone(conversation) });
        expect(cached.messages).toEqual(cold.messages);
        expect(cached.ruleCounts).toMatchObject(cold.ruleCounts.map(({ matches, changed }) => ({ matches, changed })));
      }
    });
    await fc.assert(agrees, { ...SEEDED, numRuns: 60 });
  });
});
