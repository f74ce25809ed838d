import { describe, expect, test } from "vitest";
import { requirementsOf } from "../../../../../daemon/compiler/requirements.ts";
import { assistant, call, result, user } from "../../../../support/conversation.ts";
import { block, brief, history, load, validate } from "../../../../support/stacks.ts";
import { expand } from "../../../../support/tavern.ts";

async function prints(_rule: string, source: string, expected: string) {
  expect((await expand(source)).text).toBe(expected);
}

describe("white space", () => {
  test.each([
    ["trim deletes the newlines around it", "a\r\n\n{{trim}}\n\nb", "ab"],
    ["trim leaves spaces", "a\n {{trim}} \nb", "a\n  \nb"],
    ["trim runs last", "a\n{{// c}}\n{{noop}}{{trim}}{{newline}}{{setvar::a::1}}\nb", "ab"],
    ["trim works from inside a variable", "{{setvar::a::{{trim}}}}a\n{{getvar::a}}\nb", "ab"],
    ["trim has a block form", "[{{trim}} a\n{{/trim}}]", "[a]"],
    ["newline and space take a count", "a{{newline}}{{newline::2}}{{space}}{{space::2}}b", "a\n\n\n   b"],
    ["a count must be a number", "{{space::many}}", "{{space::many}}"],
  ])("%s", prints);
});

describe("conditions", () => {
  test.each(["", "0", "false", "OFF"])("%j is false", async (a) => {
    const { text } = await expand("{{if .a}}yes{{else}}no{{/if}} {{if !.a}}not{{/if}}", { variables: { a } });
    expect(text).toBe("no not");
  });

  test.each([
    ["the text may be an argument", "{{if::1::yes}}{{if::0::no}}", "yes"],
    ["a condition may be a global", "{{setglobalvar::a::1}}{{if $a}}yes{{/if}}{{if .a}}no{{/if}}", "yes"],
    ["a condition may name a macro", "{{if char}}yes{{/if}}{{if persona}}no{{/if}}", "yes"],
    ["a condition may be a nested macro", "{{if {{getvar::a}}}}no{{/if}}{{if !{{getvar::a}} }}yes{{/if}}", "yes"],
    ["other text is true", "{{.a = 1}}{{if .a == 2}}yes{{/if}}", "yes"],
    ["a comparison needs braces", "{{.a = 1}}{{if {{.a == 2}}}}no{{else}}yes{{/if}}", "yes"],
    ["only the chosen branch runs", "{{if 0}}{{.a = 1}}{{else}}{{.b = 2}}{{/if}}{{.a}}{{.b}}", "2"],
    ["each else belongs to its own if", "{{if 1}}{{if 0}}a{{else}}b{{/if}}{{else}}c{{/if}}", "b"],
    ["a branch is trimmed and dedented", "[{{if 1}}\n  a\n  b\n{{else}}c{{/if}}]", "[a\nb]"],
    ["# keeps a branch's white space", "[{{#if 1}}\n a {{/if}}]", "[\n a ]"],
  ])("%s", prints);
});

describe("variables", () => {
  test.each([
    [
      "setvar and addvar print nothing, nor does an unset getvar",
      "[{{setvar::a::1}}{{addvar::a::1}}{{getvar::b}}]",
      "[]",
    ],
    ["incvar and decvar print the new value", "{{incvar::a}} {{incvar::a}} {{decvar::a}}", "1 2 1"],
    ["addvar sums numbers", "{{setvar::a::2}}{{addvar::a::0.5}}{{getvar::a}}", "2.5"],
    ["addvar appends text", "{{addvar::a::x}}{{addvar::a::1}}{{getvar::a}}", "x1"],
    ["addvar pushes onto a JSON array", "{{setvar::a::[1]}}{{addvar::a::x}}{{getvar::a}}", '[1,"x"]'],
    ["numbers are normalised", "{{setvar::a::007}}{{getvar::a}}", "7"],
    ["names may be Chinese", "{{setvar::文风::简洁}}{{getvar::文风}}", "简洁"],
    ["hasvar follows deletevar", "{{setvar::a::}}{{hasvar::a}} {{deletevar::a}}{{hasvar::a}}", "true false"],
    ["globals are apart", "{{setvar::a::5}}{{incglobalvar::a}} {{getglobalvar::a}} {{getvar::a}}", "1 1 5"],
    ["a variable named char does not rename anyone", "[{{.char}}]{{.char = X}}{{char}} {{.char}}", "[]Mira X"],
    ["any name is an ordinary name", "[{{.constructor}}]{{setvar::__proto__::x}}{{getvar::__proto__}}", "[]x"],
    ["shorthands assign", "{{.a = 5}}{{.a += 3}}{{.a -= 1}}{{$a=x}}{{.a}}{{$a}}", "7x"],
    ["shorthands count", "{{.a++}} {{.a++}} {{.a--}}", "1 2 1"],
    ["|| replaces what is false, ?? what is unset", "{{.a = 0}}{{.a || x}} {{.a ?? x}} {{.b ?? y}}", "x 0 y"],
    ["||= and ??= keep their fallback", "{{.a ||= x}}{{.a ??= y}}{{.a}}", "xxx"],
    ["a fallback runs only if needed", "{{.a = x}}{{.a || {{.n++}}}}{{.n}}", "x"],
    ["shorthands compare", "{{.a = 9}}{{.a != 9}} {{.a > 10}} {{.a < 10}} {{.a >= 9}}", "false false true true"],
    ["shorthand names are ASCII", "{{.文风}}", "{{.文风}}"],
  ])("%s", prints);

  test("an early read sees the previous turn's value", async () => {
    const source = "[{{getvar::turn}}{{$turn}}]{{addvar::turn::1}}{{$turn += 2}}";
    const first = await expand(source);
    const second = await expand(source, { variables: first.variables });
    expect([first.text, second.text]).toEqual(["[]", "[12]"]);
  });

  test("the stack's variables give starting values, and supply unknown macros", async () => {
    const { text } = await expand("{{getvar::pace}} {{.pace = fast}}{{.pace}} {{pace}}", {}, { pace: "slow" });
    expect(text).toBe("slow fast slow");
  });
});

describe("chance", () => {
  test.each([
    ["random takes :: or commas", "{{random::a,b::c}} {{random: d , e}}", "a,b d"],
    ["a backslash keeps a comma", String.raw`{{random:a\, b,c}}`, "a, b"],
    ["all choices are evaluated", "{{random::a::{{.n = 1}}}}{{.n}}", "a1"],
    ["roll takes a formula", "{{roll:2d6+1}} {{roll::d20-3}} {{roll 6}}", "3 -2 1"],
    ["an invalid roll is empty", "[{{roll:many}}{{roll:0d6}}{{roll:99999999d6}}]", "[]"],
  ])("%s", prints);

  test("random and roll draw anew at each use", async () => {
    const draws = [0, 0.99, 0.99, 0.5];
    const { text } = await expand("{{random::a::b}}{{random::a::b}}{{roll:2d6}}", { random: () => draws.shift()! });
    expect(text).toBe("ab10");
  });

  test("pick stays for a session, and differs by session and place", async () => {
    const pickIn = async (sessionId: string) =>
      (await expand("{{pick::a::b::c}}".repeat(30), { facts: { sessionId }, random: Math.random })).text;
    expect(await pickIn("one")).toBe(await pickIn("one"));
    expect(await pickIn("one")).not.toBe(await pickIn("two"));
    expect(new Set(await pickIn("one")).size).toBe(3);
  });
});

describe("facts", () => {
  test.each([
    ["date and time", "{{date}}, {{time}}", "March 4, 2031, 11:06 PM"],
    ["other forms of now", "{{weekday}} {{isodate}} {{isotime}}", "Tuesday 2031-03-04 23:06"],
    ["a format of one's own", "{{datetimeformat Do MMM, HH:mm}}", "4th Mar, 23:06"],
    ["time zones", "{{time::UTC+2}} {{time_UTC-1}}", "1:06 AM 10:06 PM"],
    ["time differences", "{{timeDiff::2031-01-01 15:00::2031-01-01 12:00}}", "in 3 hours"],
    ["the group is the character", "{{group}} {{charIfNotGroup}}", "Mira Mira"],
    ["what no card gave is empty", "[{{description}}{{persona}}{{mesExamples}}{{summary}}]", "[]"],
    ["the model", "{{model}} {{maxContext}}", "model 128000"],
  ])("%s", prints);

  test("the clock is that of the Pi that asks", async () => {
    expect((await expand("{{date}} {{time}}", { facts: { utcOffsetMinutes: 90 } })).text).toBe(
      "March 5, 2031 12:36 AM",
    );
  });

  test("card fields have their macros expanded, and cannot loop", async () => {
    const fields = { description: "{{char}} likes <USER>.{{description}}", mesExamplesRaw: "<start>\nhi {{user}}" };
    expect((await expand("{{description}} {{mesExamplesRaw}}", {}, fields)).text).toBe(
      "Mira likes Ren. <start>\nhi Ren",
    );
  });

  test("mesExamples opens each block", async () => {
    const { text } = await expand("{{mesExamples}}", {}, { mesExamplesRaw: "a\n<start> b" });
    expect(text).toBe("<START>\na\n<START>\nb\n");
  });

  test("the last-message macros pass over tool traffic", async () => {
    const conversation = [user("one"), assistant("two"), assistant(call("read")), result("read"), user("three")];
    const source = "{{lastMessage}} {{lastUserMessage}} {{lastCharMessage}} {{lastMessageId}}";
    expect((await expand(source, { conversation })).text).toBe("three three two 2");
  });
});

describe("checks", () => {
  const stack = (...items: object[]) => ({ syntax: "sillytavern", items });

  test("an unknown macro is a warning", () => {
    expect(brief(validate(stack(block("a", "{{USER}} {{.x}} {{weather}}"))))).toEqual([
      "warning unknown-macro items[0].content",
    ]);
  });

  test.each(["{{random::a::b}}", "{{Roll:6}}", "{{time}}", "{{incvar::n}}", "{{lastMessage}}"])(
    "%s breaks the cache only before the history",
    (content) => {
      expect(brief(validate(stack(block("a", content), history())))).toEqual(["advice breaks-cache items[0].content"]);
      expect(validate(stack(history(), block("a", content)))).toEqual([]);
    },
  );

  test("pick and comments do not break the cache", () => {
    expect(validate(stack(block("a", "{{pick::a::b}}{{// {{time}} }}"), history()))).toEqual([]);
  });

  test("replies leave Pi only for a stack that prints them", () => {
    const reads = (content: string) => requirementsOf(load(stack(block("a", content))).require()).needsText;
    expect([reads("{{if LastCharMessage}}x{{/if}}"), reads("{{lastUserMessage}}")]).toEqual([true, false]);
  });
});

describe("keys, sizes and settings", () => {
  test.each([
    ["a key makes an object", "{{setvarkey::a::b::1}}{{setvarkey::a::c::x}}{{.a}}", '{"b":"1","c":"x"}'],
    ["an index makes an array", "{{setglobalvarindex::a::1::x}}{{$a}} {{getglobalvarkey::a::01}}", '[null,"x"] x'],
    ["a member may be JSON itself", '{{setvar::a::[[1],"007"]}}{{getvarkey::a::0}} {{getvarkey::a::1}}', "[1] 7"],
    ["a missing member is empty", "{{setvar::a::[]}}[{{getvarkey::a::map}}{{getvarkey::b::0}}]", "[]"],
    ["text that is no JSON stays whole", "{{setvar::a::sea}}{{setvarkey::a::b::1}}{{getvarkey::a::b}}", "sea"],
    ["instruct mode is off", "[{{instructInput}}{{SystemPrompt}}{{if systemPrompt}}on{{/if}}]", "[]"],
    ["separators have their usual values", "{{chatStart}} {{reasoningPrefix}}", "*** <think>"],
    ["a greeting that the card lacks is empty", "[{{greeting::3}}]", "[]"],
  ])("%s", prints);

  test("a stack variable comes before a setting", async () => {
    const { text } = await expand("{{if systemPrompt}}{{systemPrompt}}{{/if}}", {}, { systemPrompt: "Be {{char}}." });
    expect(text).toBe("Be Mira.");
  });

  test("a huge index meets the size limit", async () => {
    await expect(expand("{{setvarkey::a::999999999::x}}")).rejects.toThrow("more than the limit");
  });

  test("sizes are the model's where the stack has none", async () => {
    const facts = { traits: { compat: {}, thinkingLevel: "off", takesImages: true, maxTokens: 8000 } };
    expect((await expand("{{maxPrompt}} {{maxResponseTokens}}", { facts })).text).toBe("120000 8000");
  });
});
