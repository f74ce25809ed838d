import { describe, expect, test } from "vitest";
import { compile } from "../../support/compile.ts";
import { assistant, call, IMAGE, result, user } from "../../support/conversation.ts";
import { block, brief, history, rule } from "../../support/stacks.ts";

const CONVERSATION = [user("one"), assistant("two"), user("three")];
const WITHOUT_LAST = history({ includeLastUserMessage: false });
const TRAFFIC = [assistant(call("read")), result("read")];

function say(text: string, role = "user", more: object = {}) {
  return { ...block(text, text, role), ...more };
}

async function sent(items: object[], more: object = {}, conversation = CONVERSATION): Promise<string> {
  const { messages } = await compile({ items, ...more }, { conversation });
  return messages.map((line) => line.replace(/^\w+: /, "")).join("|");
}

describe("message items", () => {
  test("stand around the history, untrimmed, unless they are blank, disabled or have no role", async () => {
    const skipped = [say(" \n", "user", { id: "blank" }), say("off", "user", { enabled: false })];
    const items = [say(" a "), ...skipped, history(), say("none", "user", { role: undefined }), say("b")];
    expect(await sent(items)).toBe(" a |one|two|three|b");
  });

  test("keep their roles in the plan", async () => {
    const { plan } = await compile({ items: [say("a", "assistant"), say("c", "custom")] });
    expect(plan.entries).toMatchObject([{ role: "assistant" }, { role: "custom" }, { kind: "range" }]);
  });

  test("are followed by the history if no slot places it", async () => {
    expect(await sent([{ ...history(), enabled: false }, say("a")])).toBe("a|one|two|three");
  });
});

test("a second history expands only where the stack allows it", async () => {
  const items = [history(), say("a"), { ...history({ maxMessages: 1 }), id: "again" }];
  expect(await sent(items)).toBe("one|two|three|a");
  expect(await sent(items, { context: { allowDuplicateChatHistory: true } })).toBe("one|two|three|a|three");
});

describe("merging", () => {
  const context = { mergeConsecutiveRoles: true, mergeSeparator: "+" };

  test("joins runs of one role, and stops at custom items and the history", async () => {
    const items = [say("a"), say("s", "system"), say("b"), say("c", "custom"), say("d", "custom"), say("e")];
    const replies = [say("f", "assistant"), say("g", "assistant"), say("h")];
    expect(await sent([...items, ...replies], { context })).toBe("a+b|c|d|e|f+g|h|one|two|three");
  });

  test.each([
    [undefined, "a\n\nb"],
    ["", "ab"],
  ])("with the separator %j gives %j", async (mergeSeparator, expected) => {
    expect(await sent([say("a"), say("b")], { context: { ...context, mergeSeparator } }, [])).toBe(expected);
  });

  test("stops at a history that is empty", async () => {
    expect(await sent([say("a"), WITHOUT_LAST, say("{{lastUserMessage}}")], { context }, [user("one")])).toBe("a|one");
  });

  test("comes after the compiled rules", async () => {
    const regex = { rules: [rule("^", ">", { stage: "compiled" })] };
    expect(await sent([say("a"), say("b")], { context, regex }, [])).toBe(">a+>b");
  });
});

describe("depth", () => {
  test.each([
    [0, "one|two|three|note|end"],
    [1, "one|two|note|three|end"],
    [9, "note|one|two|three|end"],
  ])("%i gives %j", async (depth, expected) => {
    expect(await sent([say("note", "user", { depth }), history(), say("end")])).toBe(expected);
  });

  test("moves before a tool call that it would part from its result", async () => {
    expect(await sent([say("note", "user", { depth: 2 })], {}, [...TRAFFIC, user("x")])).toBe(
      "note|[calls read]|done|x",
    );
  });

  test("orders ties by depthOrder, then by the list", async () => {
    const items = ["a", "b", "c"].map((text) => say(text, "user", { depth: 0, depthOrder: text === "a" ? 1 : 0 }));
    expect(await sent(items)).toBe("one|two|three|b|c|a");
  });
});

describe("the user's last message", () => {
  test.each(["{{lastUserMessage}}", "{{upper::{{lastUserMessage}}}}", "{{setvar::m::{{lastUserMessage}}}}{{m}}"])(
    "is sent once when %j reprints it",
    async (content) => {
      expect((await sent([WITHOUT_LAST, say(content)])).toLowerCase()).toBe("one|two|three");
    },
  );

  test.each([
    ["no item prints it", []],
    ["only the system prompt has it", [say("{{lastUserMessage}}", "system")]],
    ["its branch is not taken", [say("{{ifvar::unset::{{lastUserMessage}}}}")]],
    ["an item only compares it", [say("{{ifeq::x::{{lastUserMessage}}::yes::no}}")]],
  ])("is restored when %s", async (_, items) => {
    const { messages, diagnostics } = await compile({ items: [WITHOUT_LAST, ...items] });
    expect(messages.at(-1)).toBe("user: hello");
    expect(brief(diagnostics)).toEqual(["warning user-message-restored items"]);
  });

  test("is restored when its block fails, under the history rules and before a prefill", async () => {
    const items = [WITHOUT_LAST, say("{{ runtime.lastUserMessage }} {{ oops }}"), say("prefill", "assistant")];
    expect(await sent(items, { schemaVersion: 2, regex: { rules: [rule("three", "3")] } })).toBe("one|two|3|prefill");
  });

  test.each([1, 2])("arrives whole at 200,000 characters in schema %i", async (schemaVersion) => {
    const long = "word ".repeat(40_000);
    expect(await sent([WITHOUT_LAST, say("{{lastUserMessage}}")], { schemaVersion }, [user(long)])).toBe(long);
  });

  test("takes its images along to the item that reprints it, merged or not", async () => {
    const items = [WITHOUT_LAST, say("a"), say("<{{lastUserMessage}}>")];
    const conversation = [user("look", IMAGE, IMAGE)];
    expect(await sent(items, {}, conversation)).toBe("a|<look> [image][image]");
    const context = { mergeConsecutiveRoles: true };
    expect(await sent(items, { context }, conversation)).toBe("a\n\n<look> [image][image]");
  });

  test("is restored for its images' sake if only an assistant item reprints it", async () => {
    const items = [WITHOUT_LAST, say("{{lastUserMessage}}", "assistant")];
    expect(await sent(items, {}, [user("look", IMAGE)])).toBe("look [image]|look");
  });
});

describe("a tool follow-up", () => {
  const items = [say("own", "system"), history({ maxMessages: 1, toolMode: "drop" }), say("note")];
  const situation = { conversation: CONVERSATION, followUp: TRAFFIC };
  const traffic = ["assistant: [calls read]", "toolResult: done"];

  test("gets the stack's system prompt and Pi's own messages", async () => {
    expect(await compile({ items }, situation)).toMatchObject({
      system: "own",
      messages: ["user: one", "assistant: two", "user: three", ...traffic],
    });
  });

  test("under keep-layout is the first request plus the traffic, which no history option touches", async () => {
    const { messages } = await compile({ items, context: { followUps: "keep-layout" } }, situation);
    expect(messages).toEqual(["user: three", "user: note", ...traffic]);
  });
});
