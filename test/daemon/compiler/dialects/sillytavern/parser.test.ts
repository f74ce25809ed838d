import * as fc from "fast-check";
import { expect, test } from "vitest";
import { visitExpressions } from "../../../../../daemon/compiler/template/ast.ts";
import { sillyTavern } from "../../../../../daemon/compiler/dialects/sillytavern/dialect.ts";
import { parseTemplate } from "../../../../../daemon/compiler/dialects/index.ts";
import { user } from "../../../../support/conversation.ts";
import { brief } from "../../../../support/stacks.ts";
import { expand } from "../../../../support/tavern.ts";

test.each([
  ["names ignore case", "{{USER}} {{Char}}", "Ren Mira"],
  ["padding is allowed", "{{ user }}{{\n  getvar :: a\n}}", "Ren"],
  ["arguments follow ::, one colon or a space", "{{reverse::ab}} {{reverse:ab}} {{reverse ab}}", "ba ba ba"],
  ["one colon gives one argument", "{{reverse:a::b}}", "b::a"],
  ["arguments are trimmed", "{{setvar:: a ::\n x \n}}[{{getvar::a}}]", "[x]"],
  ["an argument may be empty", "{{setvar::a::x}}{{setvar::a::}}[{{getvar::a}}]", "[]"],
  ["macros run left to right", "[{{getvar::a}}]{{setvar::a::x}}[{{getvar::a}}]", "[][x]"],
  ["inner macros run first", "{{setvar::{{user}}::{{reverse::{{char}}}}}}{{getvar::Ren}}", "ariM"],
  ["an unknown name stays, with inner macros expanded", "{{mood:: {{user}} ::b}}", "{{mood:: Ren ::b}}"],
  ["a wrong argument count stays", "{{setvar::a::{{user}}::y}}{{getvar::a}}", "{{setvar::a::Ren::y}}"],
  ["a macro without arguments takes none", "{{user name}}", "{{user name}}"],
  ["an unclosed macro stays", "{{setvar::a::{{user}} and on", "{{setvar::a::Ren and on"],
  ["an unclosed block stays", "{{if user}}x", "{{if user}}x"],
  ["a stray closing tag stays", "x{{/if}}", "x{{/if}}"],
  ["braces around other text stay", '{{你好 {{user}}}} {{"a": 1}} {{}}', '{{你好 Ren}} {{"a": 1}} {{}}'],
  ["a third brace is text", "{{{user}}}", "{Ren}"],
  ["backslashes escape braces", String.raw`\{\{user\}\}`, "{{user}}"],
  ["a variable is not readable by its bare name", "{{setvar::a::x}}{{a}}", "{{a}}"],
  ["Pi's own macros are unknown", "{{cwd}}", "{{cwd}}"],
  ["name markers work in any case", "<USER> <bot> <Char> <GROUP>", "Ren Mira Mira Mira"],
  ["an XML tag turns into the name, but its end does not", "<user>hi</user>", "Renhi</user>"],
  ["comments are dropped", "a{{// one::two }}b{{//three}}c{{comment four}}", "abc"],
  ["comments nest", "a{{// {{user}} and {{// more}} too}}b", "ab"],
  ["macros in a comment still run", "{{// {{setvar::a::x}} }}{{getvar::a}}", "x"],
  ["a comment has a block form", "a{{//}} }} {{setvar::a::x}} {{// b}} {{///}}{{getvar::a}}", "ax"],
  ["a block is the last argument", "{{setvar::a}}x::y{{/setvar}}{{getvar::a}}", "x::y"],
  ["a block is trimmed and dedented", "{{setvar::a}}\n  x\n    y\n{{/SetVar}}[{{getvar::a}}]", "[x\n  y]"],
  ["# keeps a block's white space", "{{#setvar::a}} x {{/setvar}}[{{getvar::a}}]", "[ x ]"],
  ["a complete macro opens no block", "{{setvar::a}}{{setvar::b::1}}x{{/setvar}}{{.a}}{{.b}}", "x1"],
])("%s", async (_rule, source, expected) => {
  expect((await expand(source)).text).toBe(expected);
});

test("what a macro prints is not scanned again", async () => {
  const message = "{{char}} <USER>\n{{trim}}\n{{setvar::a::x}}";
  const { text, variables } = await expand("{{lastUserMessage}}", { conversation: [user(message)] });
  expect(text).toBe(message);
  expect(variables).toEqual({});
});

test("warns of what stays as text, but not inside a comment", () => {
  const codes = (source: string) => parseTemplate(sillyTavern, source).problems.map(({ message }) => message);
  expect(codes("{{setvar::a}}")).toEqual(['"{{setvar::a}}" has no {{/setvar}}, so it is sent as written.']);
  expect(codes("{{// {{setvar::a}} }}")).toEqual([]);
});

test("nesting past the limit costs only its block", async () => {
  const { messages, diagnostics } = await expand(`${"{{reverse::".repeat(5000)}x${"}}".repeat(5000)}`);
  expect(messages).toEqual(["user: hello"]);
  expect(brief(diagnostics)).toEqual(["error nesting-limit items[0].content"]);
});

test("a flood of open braces stays text", async () => {
  const source = "{{a::".repeat(50_000);
  expect((await expand(source)).text).toBe(source);
});

const TOKENS = String.raw`{{ {{ {{ }} }} }} { } :: : , // / # ! \ . $ = ++ ?? a 1 if else trim setvar getvar random user <user>`;
const soup = fc
  .array(fc.constantFrom(...TOKENS.split(" "), " ", "\n", "{{if a}}", "{{/if}}", "{{//}}", "{{///}}"), {
    size: "large",
  })
  .map((tokens) => tokens.join(""));

test("any text parses, into macros whose spans hold what was written", async () => {
  const property = fc.property(fc.oneof(soup, fc.string({ unit: "binary" })), (source) => {
    visitExpressions(parseTemplate(sillyTavern, source).nodes, ({ raw, span }) => {
      expect(source.slice(span.start, span.end)).toBe(raw);
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any text renders without a failed macro", async () => {
  const property = fc.asyncProperty(soup, async (source) => {
    expect((await expand(source)).diagnostics.filter(({ code }) => code === "macro-failed")).toEqual([]);
  });
  await fc.assert(property, { seed: 2, numRuns: 150 });
});

test("text without macros is kept as written", async () => {
  const plain = fc.string({ minLength: 1 }).filter((text) => !/\{\{|\\[{}]/.test(text));
  await fc.assert(
    fc.property(plain, (text) => void expect(sillyTavern.parse(text, [])).toEqual([{ type: "text", text }])),
    { seed: 3 },
  );
});
