import { describe, expect, test } from "vitest";
import {
  card,
  convert,
  HISTORY,
  listedUnder,
  marker,
  order,
  preset,
  prompt,
  sent,
  upload,
} from "../../support/tavern.ts";

const HELLO = "user: hello";

function states(file: object, characterId?: number): string[] {
  return convert(file, { characterId }).stack.items.map(({ id, enabled }) => (enabled ? id : `-${id}`));
}

describe("the order", () => {
  const prompts = [prompt("a"), prompt("b"), HISTORY];
  const twoOrders = preset(prompts, {
    prompt_order: [order(100000, "a", "chatHistory"), order("100001", "b", "-a", "chatHistory")],
  });

  test("100001 is used, wherever it stands and also as text", () => {
    expect(states(twoOrders)).toEqual(["b", "-a", "chatHistory"]);
  });

  test("another can be asked for", () => {
    expect(states(twoOrders, 100000)).toEqual(["a", "chatHistory", "-b"]);
    expect(() => states(twoOrders, 7)).toThrow("The preset has no order 7. Use 100000 or 100001.");
  });

  test("without 100001 the stock order applies", () => {
    const file = preset(prompts, { prompt_order: [order(100000, "a")] });
    const stock = "main worldInfoBefore personaDescription charDescription charPersonality scenario";
    const rest = "-enhanceDefinitions nsfw worldInfoAfter dialogueExamples chatHistory jailbreak -a -b";
    expect(states(file).join(" ")).toBe(`${stock} ${rest}`);
    expect(convert(file).summary.join()).toContain("With no order 100001");
  });

  test("a prompt's own enabled counts for nothing", () => {
    const file = preset([prompt("a", { enabled: false }), prompt("b", { enabled: true })], {
      prompt_order: [order(100001, "a", "-b", "chatHistory")],
    });
    expect(states(file)).toEqual(["a", "-b", "chatHistory"]);
  });

  test("an entry with no prompt is reported, and a built-in one is restored", () => {
    const file = preset([], { prompt_order: [order(100001, "gone", "scenario", "chatHistory")] });
    expect(states(file)).toEqual(["scenario", "chatHistory"]);
    expect(listedUnder(convert(file).report, "does not have")).toEqual(["gone"]);
  });

  test("of two prompts with one identifier, the first is sent and the other kept", async () => {
    const file = preset([prompt("first", { identifier: "a" }), prompt("second", { identifier: "a" }), HISTORY]);
    expect(await sent(file)).toEqual(["system: first", HELLO]);
    expect(convert(file).stack.items.at(-1)).toMatchObject({ id: "a-2", enabled: false, content: "second" });
  });
});

describe("a prompt", () => {
  test("keeps its text as written, untrimmed", async () => {
    const content = "  <b>{{User}}</b> {% if x %}\r\n$& 灯塔 ";
    const file = preset([prompt(content, { role: "user" }), HISTORY]);
    expect(convert(file).stack.items[0]?.content).toBe(content);
    expect(await sent(file)).toEqual(["user:   <b>User</b> {% if x %}\r\n$& 灯塔 ", HELLO]);
  });

  test.each([
    ["has the role system unless it says otherwise", { role: undefined }, ["system: a"]],
    ["may be the assistant's", { role: "assistant" }, ["assistant: a"]],
    ["may have Gemini's name for the assistant", { role: "model" }, ["assistant: a"]],
    ["is sent although it calls itself a marker", { marker: true }, ["system: a"]],
    ["is lost with system_prompt true", { system_prompt: true }, []],
    ["is lost without system_prompt", { system_prompt: undefined }, []],
    ["vanishes when empty", { role: "user", content: "{{// note}}" }, []],
    ["is sent with no triggers", { injection_trigger: [] }, ["system: a"]],
    ["is sent with the trigger normal", { injection_trigger: ["swipe", "normal"] }, ["system: a"]],
    ["is skipped with other triggers", { injection_trigger: ["continue"] }, []],
  ])("%s", async (_rule, fields, expected) => {
    expect(await sent(preset([prompt("a", fields), HISTORY]))).toEqual([...expected, HELLO]);
  });

  test.each([
    ["an untriggered prompt sets no variable", { injection_trigger: ["quiet"] }, "[]"],
    ["a lost prompt still does", { system_prompt: true }, "[1]"],
  ])("%s", async (_rule, fields, expected) => {
    const file = preset([prompt("unsent {{setvar::a::1}}", fields), prompt("[{{getvar::a}}]"), HISTORY]);
    expect(await sent(file)).toEqual([`system: ${expected}`, HELLO]);
  });

  test("macros run in list order whatever the role, and the markers' after that", async () => {
    const file = preset([
      marker("charDescription"),
      prompt("{{.a = user}}", { role: "user" }),
      prompt("{{.a}}{{.a = system}}"),
      prompt("{{.a}}{{.a = in-chat}}", { injection_position: 1, injection_depth: 0 }),
      HISTORY,
    ]);
    expect(await sent(file, { card: upload(card({ description: "{{.a}}" })) })).toEqual([
      "system: in-chat\n\nuser",
      HELLO,
      "user: system",
    ]);
  });
});

describe("settings", () => {
  test("new_chat_prompt opens the history, with its stock text if the key is absent", async () => {
    const file = (new_chat_prompt?: string) => preset([prompt("a", { role: "user" }), HISTORY], { new_chat_prompt });
    expect(await sent(file("[{{char}} wakes]"))).toEqual(["user: a", "user: [Assistant wakes]", HELLO]);
    expect(await sent(file())).toEqual(["user: a", "user: [Start a new Chat]", HELLO]);
  });

  test("the prefill is expanded, trimmed at its end and last, for Claude only", async () => {
    const file = (chat_completion_source: string) =>
      preset([HISTORY, prompt("a")], { assistant_prefill: "{{char}}: {{getvar::none}}\n", chat_completion_source });
    expect(await sent(file("claude"))).toEqual([HELLO, "user: a", "assistant: Assistant:"]);
    expect(await sent(file("openai"))).toEqual([HELLO, "user: a"]);
  });

  test("names_behavior 2 puts the name before each message", async () => {
    expect(await sent(preset([HISTORY], { names_behavior: 2 }), { set: { user: "R$&n" } })).toEqual([
      "user: R$&n: hello",
    ]);
  });
});

describe("other shapes", () => {
  test("a prompt-manager export has a flat order, and lacks the built-in prompts", async () => {
    const data = {
      prompts: [prompt("a"), prompt("b")],
      prompt_order: order(0, "main", "chatHistory", "b", "-a").order,
    };
    const file = { version: 1, type: "full", data };
    expect(await sent(file)).toEqual(["system: [Start a new Chat]", HELLO, "user: b"]);
    expect(listedUnder(convert(file).report, "no text for these built-in")).toEqual(["main"]);
  });

  test("a 2023 preset fills the built-in prompts", async () => {
    const file = { main_prompt: "main", nsfw_prompt: "second", jailbreak_prompt: "last", new_chat_prompt: "" };
    expect(await sent(file)).toEqual(["system: main\n\nsecond", HELLO, "user: last"]);
    expect(listedUnder(convert(file).report, "keys of 2023")).toHaveLength(3);
  });

  test("a preset of settings alone says that it has no main prompt", () => {
    const { report } = convert({ chat_completion_source: "openai" });
    expect(listedUnder(report, "no text for these built-in")).toEqual(["main"]);
  });

  test("null stands for whatever a tool leaves out", async () => {
    const nulls = { name: null, role: null, injection_position: null, injection_trigger: null, injection_order: null };
    const file = { ...preset([prompt("a", nulls), HISTORY]), extensions: null, wi_format: null };
    expect(await sent({ ...file, prompts: [null, ...file.prompts] })).toEqual(["system: a", HELLO]);
  });
});
