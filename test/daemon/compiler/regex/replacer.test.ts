import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tryRule } from "../../../../daemon/compiler/regex/bench.ts";
import { applyEdits, editPieces, Replacer } from "../../../../daemon/compiler/regex/replacer.ts";
import { joinPieces } from "../../../../shared/plan.ts";
import { ruleSchema } from "../../../../shared/stack-schema.ts";
import { SEEDED } from "../../../support/properties.ts";
import { rule } from "../../../support/stacks.ts";

function replacer(...args: Parameters<typeof rule>): Replacer {
  return new Replacer(ruleSchema.parse(rule(...args)));
}

function replace(text: string, ...args: Parameters<typeof rule>): string {
  return applyEdits(text, replacer(...args).edits(text));
}

test.each([
  ["a a", "a", "b", { flags: "" }, "b a"],
  ["A\na", "^a.?", "b", { flags: "gims" }, "bb"],
  ["ab", "(a)(?<n>b)", "$0 $& $2$1 $<n> $$ $$0 $3", {}, "ab ab ba b $ $0 $3"],
  ["a", "a", "{{cwd}}", {}, "{{cwd}}"],
  ["*a*", "(.+)", "*$1|$0*", { trimStrings: ["*"] }, "*a|a*"],
  ["a", "(a)", "[$3|$10|$01]", { trimStrings: ["*"] }, "[||$01]"],
  ["aaaa", "^a", "b", { maxChars: 2 }, "aaba"],
  ["a😀b", "😀", "x", { maxChars: 2, flags: "gu" }, "axb"],
  ["a😀b", "^", "|", { maxChars: 2 }, "a|😀b"],
  ["😀 hi", "^", ">", { flags: "gmu" }, ">😀 hi"],
  ["a😀b", "\\s*", "-", { flags: "gu" }, "-a-😀-b-"],
])("in %j, /%s/ to %j with %j gives %j", (text, pattern, replacement, more, expected) => {
  expect(replace(text, pattern, replacement, more)).toBe(expected);
});

const texts = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "😀") });
const patterns = fc.constantFrom("a", "(a)(b)?", "(?<n>b+)", "^", "$", "\\s*", "a.*b");
const flagSets = fc.subarray([..."gimsu"]).map((flags) => flags.join(""));
const replacements = fc.string({
  unit: fc.constantFrom("x", "$$", "$&", "$1", "$2", "$12", "$01", "$`", "$'", "$<n>"),
});

test("replacements agree with JavaScript's own", async () => {
  const agrees = fc.property(texts, patterns, flagSets, replacements, (text, pattern, flags, replacement) => {
    expect(replace(text, pattern, replacement, { flags })).toBe(text.replace(new RegExp(pattern, flags), replacement));
  });
  await fc.assert(agrees, SEEDED);
});

test("a match may span pieces, and the result is that of their joined text", async () => {
  const agrees = fc.property(fc.array(texts, { minLength: 1 }), patterns, (parts, pattern) => {
    const pieces = parts.map((text) => ({ text }));
    const edits = replacer(pattern, "<$&>").edits(parts.join(""));
    expect(joinPieces(editPieces(pieces, edits, "id"))).toBe(replace(parts.join(""), pattern, "<$&>"));
  });
  await fc.assert(agrees, SEEDED);
});

test("the bench shows where a rule matches and what it makes", () => {
  expect(tryRule(ruleSchema.parse(rule("b+", "x")), [{ role: "user", text: "abba" }])).toEqual([
    { role: "user", before: "abba", after: "axa", matchCount: 1, matches: [{ start: 1, end: 3 }] },
  ]);
});
