import { describe, expect, test } from "vitest";
import { formatDiagnostic } from "../../../../shared/diagnostics.ts";
import { compile, render } from "../../../support/compile.ts";
import { block, brief, history, validate } from "../../../support/stacks.ts";

const FALSY = { nil: null, no: false, zero: 0, blank: "", list: [], object: {} };
const STACK = {
  schemaVersion: 2,
  parameters: { char: " Ada ", date: "mine", n: 3, style: { "the-tone": "dry" }, braces: "{{ cwd }}", ...FALSY },
};

function check(content: string) {
  return validate({ ...STACK, items: [history(), block("main", content, "user")] });
}

describe("a block prints", () => {
  test.each([
    ["{{ parameters.style.the-tone }} {{parameters.n}}", "dry 3"],
    ["{{ parameters.style }} {{ parameters.nil }} {{ parameters.no }}", '{"the-tone":"dry"} null false'],
    ["{{ runtime.cwd }} {{ runtime.date }} {{ runtime.time }}", "/project 2031-03-04 23:06:07"],
    ["{{ runtime.populatedAt }} {{ runtime.timezone }}", "2031-03-04T23:06:07.000Z local"],
    ["{{ runtime.activeModel }} {{ runtime.lastUserMessage }}", "sample/model hello"],
    ["{{ runtime.selectedTools }}", '["read","bash","edit","write"]'],
    ["{{ runtime.selectedToolsText }}", "read, bash, edit, write"],
    ["{{ runtime.selectedTools | upper }}", "READ,BASH,EDIT,WRITE"],
    ["{{ date }} {{ cwd }} {{ n }}", "mine /project 3"],
    ["{{ char | trim | upper | json }} {{ style | xml }}", '"ADA" {&quot;the-tone&quot;:&quot;dry&quot;}'],
    ["{{ braces }} {{{ n }}}", "{{ cwd }} {3}"],
    ["{% raw %}{{ a.b }} {% for %}{% endraw %}|{%raw%}{{{%endraw%}", "{{ a.b }} {% for %}|{{"],
    ["a {% if n %} b {% endif %} c", "a  b  c"],
    ["{% if runtime.tool.read %}{% if runtime.tool.grep %}a{% else %}b{% endif %}{% endif %}", "b"],
    ["{% if runtime.slot.skills %}a{% else %}b{% endif %}", "b"],
    [`{% if n == "3" %}a{% endif %}{% if n != '3' %}b{% endif %}`, "a"],
    ["{% if zero != null %}a{% endif %}{% if nil != null %}b{% endif %}{% if absent == null %}c{% endif %}", "ac"],
    ["{% if parameters.absent %}{{ parameters.absent.deeper }}{% endif %}ok", "ok"],
  ])("%j as %j", async (content, text) => {
    expect(await render(content, STACK)).toMatchObject({ text, diagnostics: [] });
    expect(check(content)).toEqual([]);
  });
});

test.each(Object.keys(FALSY))("the parameter %s counts as false", async (name) => {
  expect((await render(`{% if ${name} %}yes{% else %}no{% endif %}`, STACK)).text).toBe("no");
});

test.each([
  ["{{ parameters.chra }}", 'Did you mean "parameters.char"?'],
  ["{{ extensions.branch }}", "Load the module that registers it."],
  ["{{ runtime.hostname }}", "Under runtime, use cwd, date"],
  ["{{ parameters.constructor }}", "has no value"],
  ["{{ parameters.char.length }}", "has no value"],
  ['{% if parameters.absent == "x" %}{% endif %}', "has no value"],
  ["{% if style %}{{ parameters.style.volume }}{% endif %}", "has no value"],
  ["{{ char | uper }}", 'Did you mean "upper"?'],
  ["{% if no %}{{ char | reverse }}{% endif %}", "Use trim, upper, lower, json or xml."],
  ["{{getvar::x}}", "need schemaVersion 1"],
  ["{{ list[0] }}", "is not a path"],
  ["a {{ b", "never closed"],
  ["{% if n %}", "no matching {% endif %}"],
  ["{% endif %}", "no matching {% if %}"],
  ["{% raw %}", "no matching {% endraw %}"],
  ["{% if not n %}{% endif %}", "is not a tag"],
  ["{% if n == 3 %}{% endif %}", "is not a tag"],
])("%j is reported at load and costs only its block", async (content, message) => {
  expect(check(content)).toMatchObject([{ level: "error", message: expect.stringContaining(message) }]);
  const compiled = await compile({ ...STACK, items: [block("bad", content), block("good", "kept")] });
  expect(compiled).toMatchObject({ system: "kept", diagnostics: [{ level: "error", itemId: "bad" }] });
});

test("a test of a name that looks like a slip warns", () => {
  expect(brief(check("{% if parameters.chra %}a{% endif %}"))).toEqual(["warning unknown-path items[1].content"]);
});

test("an error points at its place in the file, past escapes", () => {
  const text = `{ "schemaVersion": 2, "id": "a", "items": [{ "kind": "block", "id": "b", "role": "system",
"content": "\\n\\u00e9 {{ runtime.cwdd }}" }] }`;
  expect(validate(text).map(formatDiagnostic)).toEqual([
    'test.json:2:22 items[0].content: "runtime.cwdd" has no value. Did you mean "runtime.cwd"?',
  ]);
});
