import { describe, expect, test } from "vitest";
import { compile, render } from "../../../support/compile.ts";
import { user } from "../../../support/conversation.ts";
import { block, brief, slot, validate } from "../../../support/stacks.ts";

const STACK = { variables: { char: "Ada", empty: "", date: "mine", "a.b": "dotted", 名前: "名", which: "char" } };

describe("a block prints", () => {
  test.each([
    ["{{date}} {{time}} {{cwd}} {{activeModel}}", "2031-03-04 23:06:07 /project sample/model"],
    ["{{tools}}|{{selectedTools}}", "read, bash, edit, write|read, bash, edit, write"],
    ["{{lastUserMessage}}", "hello"],
    ["{{char}} {{ char }} {{char::ignored}} {{a.b}} {{名前}}", "Ada Ada Ada dotted 名"],
    ["{{getvar::date}} {{var:: char }} [{{getvar::unset}}]", "mine Ada []"],
    ["{{getvar::{{which}}}}", "Ada"],
    ["{{setvar::x:: a::b }}[{{x}}]", "[ a::b]"],
    ["{{setsessionvar::char::S}}{{char}}{{setvar::char::T}}{{char}}{{clearvar::char}}{{char}}", "STS"],
    ["{{setturnvar::x::T}}{{setvar::session::x::S}}{{getturnvar::x}}{{getsessionvar::x}}", "TS"],
    ["{{setvar::turn::x::T}}{{x}}[{{getsessionvar::x}}{{getturnvar::char}}{{getvar::turn::x}}]", "T[]"],
    ["{{setvar::x::T}}{{setsessionvar::x::S}}{{clearturnvar::x}}{{x}}{{clearsessionvar::x}}[{{var::x}}]", "S[]"],
    ["{{setsessionvar::x::S}}{{clearvar::session::x}}[{{getvar::x}}]", "[]"],
    ['{{setvar::x::{"a":{"b":{}}}}}{{x}}', '{"a":{"b":{}}}'],
    ["[{{trim::  a {{empty}}}}] {{upper::a::b}} {{lower::É}}", "[a] A é"],
    ['{{json::a"\nb}} {{xml::<&\'">}}', '"a\\"\\nb" &lt;&amp;&apos;&quot;&gt;'],
    ["{{ifvar::empty::yes::no}} {{ifvar::unset::yes::no}} [{{ifvar::unset::yes}}]", "yes no []"],
    ["{{ifeq::char::Ada::yes::no}} {{ifeq::char:: Ada::yes::no}} {{ifeq::unset::::yes::no}}", "yes no no"],
    ["{{iftools::read::yes::no}} {{iftools::grep::yes::no}} {{iftools::constructor::yes::no}}", "yes no no"],
    ["{{ifvar::char::{{upper::{{ifeq::char::Ada::a::b}}}}::no}}", "A"],
    ["{{ifvar::char::yes::{{setvar::x::set}}}}[{{getvar::x}}]", "yes[]"],
    ["{{ runtime.cwd }} {{ parameters.char | upper }} {{ char | lower }}", "/project ADA ada"],
    ['{% if char == "Ada" %}yes{% else %}no{% endif %}', "yes"],
    ["{% raw %}{{char}} {% if %}{% endraw %} {{{char}}}", "{{char}} {% if %} {Ada}"],
    ["{{}} a::b }} {% for x %} {{ {{char}}", "{{}} a::b }} {% for x %} {{ Ada"],
    ["a\r\nb", "a\r\nb"],
  ])("%j as %j", async (content, text) => {
    expect(await render(content, STACK)).toMatchObject({ text, diagnostics: [] });
  });
});

test("ifslot sees only enabled slots", async () => {
  const content = "{{ifslot::cwd::yes::no}} {{ifslot::date::yes::no}}";
  const items = [slot("cwd"), { ...slot("date"), enabled: false }, block("main", content, "user")];
  expect((await compile({ items })).messages[0]).toBe("user: yes no");
});

test("the date is that of Pi's time zone", async () => {
  const { text } = await render("{{date}} {{time}}", {}, { facts: { utcOffsetMinutes: 90 } });
  expect(text).toBe("2031-03-05 00:36:07");
});

test("what a macro prints is never expanded again", async () => {
  const typed = "{{cwd}} {% if %} $& $1 $$ a::b }}";
  const content = "{{trim::{{lastUserMessage}}}}|{{setvar::x::{{lastUserMessage}}}}{{x}}|{{v}}";
  const { text } = await render(content, { variables: { v: typed } }, { conversation: [user(typed)] });
  expect(text).toBe([typed, typed, typed].join("|"));
});

test("system items set variables before any message reads them", async () => {
  const { messages } = await compile({ items: [block("a", "{{x}}", "user"), block("b", "{{setvar::x::set}}")] });
  expect(messages[0]).toBe("user: set");
});

test("session variables come back as a changed copy, without the turn's", async () => {
  const variables = { list: [1, { a: 2 }], gone: 1 };
  const content = "{{list}}{{setsessionvar::new::1}}{{clearsessionvar::gone}}{{setvar::turn only::1}}";
  const rendered = await render(content, {}, { variables });
  expect(rendered.text).toBe('[1,{"a":2}]');
  expect(rendered.variables).toEqual({ list: [1, { a: 2 }], new: "1" });
  expect(variables).toEqual({ list: [1, { a: 2 }], gone: 1 });
});

test("a variable may have the name of an object's built-in member", async () => {
  const { text } = await render("[{{getvar::constructor}}]{{setvar::__proto__::x}}{{__proto__}}");
  expect(text).toBe("[]x");
});

test.each([
  [undefined, ["warning unknown-macro items[0].content"]],
  ["error", ["error unknown-macro items[0].content"]],
  ["keep", []],
])("under the policy %s, an unknown macro stays as written", async (unresolvedMacroPolicy, expected) => {
  const content = "{{Date::{{cwd}}}}";
  const stack = { defaults: { unresolvedMacroPolicy }, items: [block("main", content, "user")] };
  const { text, diagnostics } = await render(content, stack);
  expect(text).toBe(content);
  expect(brief(diagnostics)).toEqual(expected);
  expect(brief(validate(stack))).toEqual(expected);
});

test("loading suggests the macro that was meant, and knows the variables that blocks set", () => {
  const items = [
    block("a", "{{mood}} {{topic}} {{cwdd}}"),
    block("b", "{{setvar::mood::}}{{setvar::session::topic::}}"),
  ];
  expect(validate({ items })).toMatchObject([{ message: expect.stringContaining('Did you mean "cwd"?'), itemId: "a" }]);
});

test("a tag without its partner is text, with a warning", async () => {
  const { text, diagnostics } = await render("{% if cwd %}a");
  expect(text).toBe("{% if cwd %}a");
  expect(brief(diagnostics)).toEqual(["warning stray-tag items[0].content"]);
});
