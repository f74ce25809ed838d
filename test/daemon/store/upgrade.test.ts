import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createRegistry } from "../../../daemon/compiler/registry.ts";
import { moduleMacro } from "../../../daemon/compiler/user-renderers.ts";
import { upgradeText } from "../../../daemon/store/upgrade.ts";
import { compile } from "../../support/compile.ts";
import { SEEDED, templateSoup } from "../../support/properties.ts";
import { block, load, rule, validate } from "../../support/stacks.ts";

const registry = createRegistry([moduleMacro({ name: "mine", render: () => ({ a: ["b"] }) })]);

function saying(content: string) {
  return { variables: { char: "Mira", date: "shadowed", 名: "x" }, items: [block("main", content, "user")] };
}

function upgrade(source: string | object) {
  return upgradeText(load(source), [...registry.macros.values()]);
}

async function expectSameOutput(content: string, upgraded: string): Promise<void> {
  const [before, after] = [await compile(saying(content), { registry }), await compile(upgraded, { registry })];
  expect(after.messages).toEqual(before.messages);
  expect(validate(upgraded, registry).filter(({ level }) => level === "error")).toEqual([]);
}

test.each([
  ["{{char}} {{getvar::char}}", "{{ parameters.char }} {{ parameters.char }}"],
  ["{{date}} {{tools}}", "{{ runtime.date }} {{ runtime.selectedToolsText }}"],
  ["{{json::{{upper::{{char}}}}}}", "{{ parameters.char | upper | json }}"],
  ["{{mine}} {{ runtime.selectedTools | upper }}", "{{ extensions.mine }} {{ runtime.selectedTools | upper }}"],
  ["{{iftools::read::a::b}}", "{% if runtime.tool.read %}a{% else %}b{% endif %}"],
  ["{{ifslot::date::a}}", "{% if runtime.slot.date %}a{% endif %}"],
  ["{{ifvar::char::{{char}}}}", "{% if parameters.char != null %}{{ parameters.char }}{% endif %}"],
  ["{{ifeq::char::Mira::a}}", '{% if parameters.char == "Mira" %}a{% endif %}'],
  [`{% if char != '"' %}a{% endif %}`, `{% if parameters.char != '"' %}a{% endif %}`],
  ["an open {{", "{% raw %}an open {{{% endraw %}"],
])("%s becomes %s", async (content, expected) => {
  const { text } = upgrade(saying(content));
  expect(load(text).stack).toMatchObject({ schemaVersion: 2, items: [{ content: expected }] });
  await expectSameOutput(content, text);
});

test.each([
  [saying("{{setvar::a::b}}"), "no turn or session variables"],
  [saying("{{getvar::mood}}"), "no turn or session variables"],
  [saying("{{名}}"), "no equal in schema 2"],
  [saying("{{mine::argument}}"), "no equal in schema 2"],
  [saying("{{json::{{runtime.selectedTools}}}}"), "no equal in schema 2"],
  [saying("{{unknown}}"), "no equal in schema 2"],
  [{ regex: { rules: [rule("a", "", { effect: "display" })] } }, "an error in schema 2"],
  [{ id: "my stack" }, "Rename the stack"],
  [{ parameters: {} }, "would take effect"],
])("%j is left as it is: %s", (source, reason) => {
  expect(upgrade(source)).toEqual({
    text: load(source).document?.text,
    obstacles: [expect.objectContaining({ line: 1, message: expect.stringContaining(reason) })],
  });
});

test("comments stay, what schema 1 left out is filled in, and a second upgrade changes nothing", () => {
  const { text } = upgrade(`{
  // The cast.
  "variables": { "char": "Mira" },
  "items": [{ "role": "system", "content": "{{char}}" }]
}`);
  expect(text).toContain('// The cast.\n  "parameters": { "char": "Mira" }');
  expect(load(text).stack).toMatchObject({ id: "test", items: [{ kind: "block", id: "item-1" }] });
  expect(upgrade(text).text).toBe(text);
});

test("any block that is upgraded prints what it printed before", async () => {
  const holds = async (content: string) => {
    const { text, obstacles } = upgrade(saying(content));
    fc.pre(!obstacles.length);
    await expectSameOutput(content, text);
  };
  await fc.assert(fc.asyncProperty(templateSoup, holds), SEEDED);
});
