import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assistant, user } from "../../support/conversation.ts";
import { SEEDED } from "../../support/properties.ts";
import { card, convert, HISTORY, listedUnder, preset, prompt, script, sent, upload } from "../../support/tavern.ts";

function withScripts(...regex_scripts: unknown[]) {
  return preset([HISTORY], { extensions: { regex_scripts } });
}

/** What the scripts make of a user's message. */
async function rewrite(text: string, ...scripts: object[]): Promise<string | undefined> {
  const [line] = await sent(withScripts(...scripts), { conversation: [user(text)], set: { char: "M.a", user: "R$1" } });
  return line?.slice("user: ".length);
}

test.each([
  ["flags follow the pattern", script("/A/gi", "x"), "a a", "x x"],
  ["a bare pattern replaces the first match", script("a", "x"), "a a", "x a"],
  ["a slash in the pattern needs no escape", script("/</b>/g", ""), "a</b>", "a"],
  ["an unknown flag makes it all the pattern", script("/a/y", "x"), "a /a/y", "a x"],
  ["so does a repeated flag", script("/a/gg", "x"), "a /a/gg", "a x"],
  ["a raw newline cuts the pattern short", script("a\nb", "x"), "a\nb", "x\nb"],
  ["{{match}} and $0 are the match", script("/a/", "{{MATCH}}-$0"), "a", "a-a"],
  ["groups go by number and name", script("/(a)(?<last>b)/", "$<last>$1"), "ab", "ba"],
  ["an unmatched or unknown group is empty", script("/(x)?a/", "[$1$12$<none>]"), "a", "[]"],
  ["$&, $$ and $` are plain text", script("/a/", "$& $$ $` $'"), "a", "$& $$ $` $'"],
  ["trim strings leave the groups only", script("/<(.*)>/", "-$1-", { trimStrings: ["-", ""] }), "<a-b>", "-ab-"],
  ["macros expand in the replacement", script("/(a)/", "{{user}} $1 <BOT>"), "a", "R$1 a M.a"],
  ["macros in the user's text stay", script("/.+/", "{{char}}: $0"), "{{char}}", "M.a: {{char}}"],
  ["macros in the pattern are left", script("/{{char}}/", "x"), "M.a {{char}}", "M.a x"],
  ["or expanded", script("/{{char}}/g", "x", { substituteRegex: 1 }), "Mia M.a", "x x"],
  ["also by an old file's true", script("/{{char}}/g", "x", { substituteRegex: true }), "Mia", "x"],
  ["or expanded and escaped", script("/{{char}}/g", "x", { substituteRegex: 2 }), "Mia M.a", "Mia x"],
  ["HTML is text like any other", script("/.+/", "<div>$0</div>"), "a", "<div>a</div>"],
  ["a disabled script does nothing", script("a", "x", { disabled: true }), "a", "a"],
])("%s", async (_rule, converted, text, expected) => {
  expect(await rewrite(text, converted)).toBe(expected);
});

test("any replacement gives what SillyTavern's rules give", async () => {
  const tokens = ["$", "$", "0", "1", "2", "3", "&", "`", "<n>", "<", ">", "$<m>", "{{match}}", "x", "-"];
  const replacements = fc.string({ unit: fc.constantFrom(...tokens), size: "+1" });
  const property = fc.asyncProperty(replacements, fc.constantFrom([], ["-"]), async (replacement, trimStrings) => {
    const groups: Record<string, string> = { 0: "a-b", 1: "a-", 2: "b", n: "b" };
    const expected = replacement.replaceAll("{{match}}", "$0").replace(/\$(\d+)|\$<([^>]+)>/g, (_all, number, name) => {
      const group = groups[name ? (name === "n" ? name : "") : Number(number)] ?? "";
      return trimStrings.length ? group.replace("-", "") : group;
    });
    expect(await rewrite("[a-b]", script("/(a-)(?<n>b)/", replacement, { trimStrings }))).toBe(`[${expected}]`);
  });
  await fc.assert(property, SEEDED);
});

describe("reach", () => {
  const conversation = [user("a"), assistant("a"), user("a")];

  test.each([
    [{ placement: [1] }, "xax"],
    [{ placement: [2, 5] }, "axa"],
    [{ minDepth: 1 }, "xxa"],
    [{ maxDepth: 0 }, "aax"],
    [{ minDepth: 1, maxDepth: 1 }, "axa"],
    [{ minDepth: null, maxDepth: -1 }, "xxx"],
  ])("%j", async (fields, expected) => {
    const request = await sent(withScripts(script("a", "x", fields)), { conversation });
    expect(request.map((line) => line.at(-1)).join("")).toBe(expected);
  });

  test("scripts chain, the preset's before the card's, and spare the preset's prompts", async () => {
    const note = prompt("a", { role: "user", injection_position: 1, injection_depth: 0 });
    const file = preset([HISTORY, note], { extensions: { regex_scripts: [script("a", "b")] } });
    const own = card({ first_mes: "a", extensions: { regex_scripts: [script("b", "c")] } });
    expect(await sent(file, { conversation: [user("a")], card: upload(own) })).toEqual([
      "assistant: c",
      "user: c",
      "user: a",
    ]);
  });

  test("a script for the stored message runs before those for the prompt", async () => {
    expect(await rewrite("a", script("b", "c"), script("a", "b", { promptOnly: false }))).toBe("c");
  });

  test("a message that a script empties is not sent", async () => {
    expect(await sent(withScripts(script("/.+/s", "", { minDepth: 1 })), { conversation })).toEqual(["user: a"]);
  });
});

describe("scripts that need a look", () => {
  test("a rule keeps its script", () => {
    const original = script("/a/g", "{{match}}", { minDepth: 2 });
    expect(convert(withScripts(original, original)).stack.regex?.rules).toMatchObject([
      { id: "tidy", stage: "history", replace: "$&", source: { sillytavern: original } },
      { id: "tidy-2" },
    ]);
  });

  test.each([
    ["both prompt and display", { markdownOnly: true }, 2],
    ["rewrite the stored message", { promptOnly: false }, undefined],
  ])("those for %s change what is sent", (words, fields, minDepth) => {
    const { stack, report } = convert(withScripts(script("a", "x", { minDepth: 2, ...fields })));
    expect(stack.regex?.rules.map((rule) => [rule.enabled, rule.minDepth])).toEqual([[true, minDepth]]);
    expect(listedUnder(report, words)).toEqual(["Tidy"]);
  });

  test.each([
    ["change only the display", script("a", "x", { promptOnly: false, markdownOnly: true })],
    ["empty or invalid", script("/(a/", "x")],
    ["empty or invalid", script("", "x")],
    ["neither user input nor AI output", script("a", "x", { placement: [3, 6] })],
    ["neither user input nor AI output", script("a", "x", { placement: [] })],
    ["depth range is empty", script("a", "x", { minDepth: 3, maxDepth: 1 })],
  ])("only the report has those that: %s", (words, unfit) => {
    const { stack, report } = convert(withScripts(unfit));
    expect(stack.regex).toBeUndefined();
    expect(listedUnder(report, words)).toEqual(["Tidy"]);
  });

  test("one that cannot be read fails alone", () => {
    const { stack, report } = convert(withScripts("oops", script("a", "x")));
    expect(stack.regex?.rules).toHaveLength(1);
    expect(listedUnder(report, "cannot be read")).toEqual(["number 1"]);
  });
});
