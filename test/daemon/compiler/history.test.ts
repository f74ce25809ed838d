import * as fc from "fast-check";
import { expect, test } from "vitest";
import { callsIn, describe } from "../../../daemon/compiler/describe.ts";
import { type HistoryMessage, MESSAGE_ROLES } from "../../../shared/conversation.ts";
import { compile } from "../../support/compile.ts";
import { assistant, call, message, result, THINKING, user } from "../../support/conversation.ts";
import { SEEDED } from "../../support/properties.ts";
import { block, history } from "../../support/stacks.ts";

const CONVERSATION = [
  message("compactionSummary", "summary"),
  user("first"),
  assistant(THINKING, "looking", call("a"), call("b")),
  result("a", "A"),
  result("b", "B"),
  assistant(THINKING),
  user("last"),
];

async function sent(options: object, conversation = CONVERSATION): Promise<string> {
  const { messages } = await compile({ items: [history(options)] }, { conversation });
  return messages.map((line) => line.replace(/^\w+: /, "")).join("|");
}

test.each([
  [{}, "summary|first|looking [calls a] [calls b]|A|B||last"],
  [{ roles: [] }, "summary|first|looking [calls a] [calls b]|A|B||last"],
  [{ includeSummaries: false }, "first|looking [calls a] [calls b]|A|B||last"],
  [{ stripAssistantThinking: true }, "summary|first|looking [calls a] [calls b]|A|B|last"],
  [{ toolMode: "drop" }, "summary|first|looking||last"],
  [{ roles: ["user", "assistant"] }, "first|looking||last"],
  [{ roles: ["user", "toolResult"] }, "first|last"],
  [{ maxMessages: 5 }, "looking [calls a] [calls b]|A|B||last"],
  [{ maxMessages: 4 }, "|last"],
  [{ maxMessages: 3, toolMode: "drop", stripAssistantThinking: true }, "first|looking|last"],
  [{ maxChars: 37 }, "|last"],
  [{ maxChars: 36 }, "last"],
  [{ maxChars: 1 }, "last"],
])("%j sends %j", async (options, expected) => {
  expect(await sent(options)).toBe(expected);
});

test("stripping thinking patches the message and leaves its other parts in their places", async () => {
  const { plan } = await compile(
    { items: [history({ stripAssistantThinking: true })] },
    { conversation: CONVERSATION },
  );
  expect(plan.entries[0]).toMatchObject({ patches: [{ index: 2, parts: [null, ...CONVERSATION[2]!.parts.slice(1)] }] });
});

test("maxChars counts a tool call's arguments", async () => {
  expect(await sent({ maxChars: 100 }, [assistant(call("a", 1_000_000)), result("a"), user("last")])).toBe("last");
});

test("maxChars stops at the first message that does not fit, and never cuts one", async () => {
  expect(await sent({ maxChars: 5 }, [user("a"), user("😀😀"), user("😀")])).toBe("😀");
});

test("a result does not answer an earlier reply's call of the same id", async () => {
  const conversation = [assistant(call("a")), user("stop"), assistant(call("a")), result("a"), user("last")];
  expect(await sent({ roles: MESSAGE_ROLES }, conversation)).toBe("stop|[calls a]|done|last");
});

test("an untouched history of 150,000 messages is one range", async () => {
  const conversation = Array.from({ length: 150_000 }, () => CONVERSATION[1]!);
  const { plan } = await compile({ items: [history()] }, { conversation });
  expect(plan.entries).toEqual([{ kind: "range", from: 0, to: 150_000, itemId: "history", patches: [] }]);
});

const exchange = fc.oneof(
  fc.constantFrom([user("hi")], [assistant(THINKING)], [assistant("ok")], [message("branchSummary", "summary")]),
  fc
    .tuple(fc.subarray(["text", THINKING]), fc.subarray(["a", "b", "c"], { minLength: 1 }))
    .map(([lead, ids]) => [assistant(...lead, ...ids.map((id) => call(id))), ...ids.map((id) => result(id))]),
);

const historyOptions = fc.record(
  {
    includeLastUserMessage: fc.boolean(),
    includeSummaries: fc.boolean(),
    stripAssistantThinking: fc.boolean(),
    toolMode: fc.constantFrom("keep", "drop"),
    roles: fc.subarray(MESSAGE_ROLES),
    maxMessages: fc.integer({ min: 1, max: 12 }),
    maxChars: fc.integer({ min: 1, max: 200 }),
  },
  { requiredKeys: [] },
);

test("no mix of options and depth parts a tool call from its result, or loses the user's message", async () => {
  const holds = async (exchanges: HistoryMessage[][], options: object, depth: number) => {
    const conversation = [...exchanges.flat(), user("last")];
    const items = [history(options), { ...block("note", "note", "user"), depth }];
    const { plan, messages } = await compile({ items }, { conversation });
    const open: string[] = [];
    for (const unit of describe(plan).units) {
      expect(unit.history?.message.toolCallId).toBe(open.shift());
      open.push(...callsIn(unit).map(({ id }) => id));
    }
    expect(open).toEqual([]);
    expect(messages.filter((line) => line === "user: last")).toHaveLength(1);
  };
  await fc.assert(fc.asyncProperty(fc.array(exchange), historyOptions, fc.nat(8), holds), SEEDED);
});

test.each([{ maxMessages: 4 }, { maxChars: 8 }])(
  "with a step, %j is never passed, and its start holds between steps",
  async (limit) => {
    const messages = [..."abcdefghi"].map((letter) => user(letter.repeat(2)));
    const windows = await Promise.all(
      [4, 5, 6, 7, 8, 9].map((count) => sent({ ...limit, step: 3 }, messages.slice(0, count))),
    );
    expect(windows.map((window) => window.replace(/(.)\1\|?/g, "$1"))).toEqual([
      "abcd",
      "de",
      "def",
      "defg",
      "gh",
      "ghi",
    ]);
  },
);

test("a tool result is never left out before the model has seen it", async () => {
  const followUp = [assistant(call("a"), call("b"), call("c")), result("a", "A"), result("b", "B"), result("c", "C")];
  const { messages } = await compile({ items: [history({ keepToolResults: 1 })] }, { followUp });
  expect(messages.slice(2)).toEqual(["toolResult: A", "toolResult: B", "toolResult: C"]);
});
