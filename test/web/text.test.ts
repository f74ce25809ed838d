import { join } from "node:path";
import { expect, test } from "vitest";
import { dialectOf } from "../../daemon/compiler/dialects/index.ts";
import { BUILT_IN_SLOTS } from "../../daemon/compiler/slots/index.ts";
import { BUILT_IN_MACROS } from "../../daemon/compiler/template/macros.ts";
import { readExamples } from "../../daemon/store/examples.ts";
import { stackSchema } from "../../shared/stack-schema.ts";
import { macroSpans } from "../../web/code/macro-spans.ts";
import builtIns from "../../web/i18n/built-ins.zh-CN.json" with { type: "json" };
import en from "../../web/i18n/en.json" with { type: "json" };
import zh from "../../web/i18n/zh-CN.json" with { type: "json" };
import { reportLines } from "../../web/import/report-lines.ts";
import { diffRows } from "../../web/ui/diff-rows.ts";

test.each([
  ["macros", "a {{set::x::{{y}}}} b {{open", ["{{y}}", "{{set::x::{{y}}}}"]],
  ["templates", "{% raw %}{{ no }}{% endraw %}{{ yes }}", ["{% raw %}", "{% endraw %}", "{{ yes }}"]],
  ["sillytavern", "<USER> {% no %} {{// note}}", ["<USER>", "{{// note}}"]],
] as const)("highlights the macros of the %s syntax", (syntax, text, expected) => {
  expect(macroSpans(text, syntax).map(({ start, end }) => text.slice(start, end))).toEqual(expected);
});

test("a diff marks the changed words, and folds the lines far from them", () => {
  const lines = Array.from({ length: 10 }, (_, line) => `line ${line}\n`).join("");
  const rows = diffRows(`${lines}a red door`, `${lines}a green door`);
  expect(rows.map(({ kind }) => kind)).toEqual(["skipped", "same", "same", "same", "changed"]);
  expect(rows.at(-1)).toMatchObject({
    before: { spans: [{ start: 2, end: 5 }] },
    after: { spans: [{ start: 2, end: 7 }] },
  });
});

test("a report's code spans are found, and its HTML stays text", () => {
  expect(reportLines("- <b>x</b> `` a`b ``")).toEqual([
    {
      kind: "note",
      runs: [
        { text: "<b>x</b> ", isCode: false },
        { text: "a`b", isCode: true },
      ],
    },
  ]);
});

test("both languages have the same messages, with the same placeholders", () => {
  const placeholders = (messages: Record<string, Record<string, string>>) =>
    Object.fromEntries(
      Object.entries(messages).flatMap(([group, texts]) =>
        Object.entries(texts).map(([key, text]) => [`${group}.${key}`, new Set(text.match(/\{\w+\}/g))]),
      ),
    );
  expect(placeholders(zh)).toEqual(placeholders(en));
});

test("each description of an example, a slot or a macro is in built-ins.zh-CN.json, and nothing else is", () => {
  const macros = BUILT_IN_MACROS.map((macro) => ({ ...macro, source: "built-in" }));
  const stacks = [{}, { schemaVersion: 2, parameters: { some: {} } }, { syntax: "sillytavern" }].map((more) =>
    stackSchema.parse({ id: "a", items: [], ...more }),
  );
  const examples = readExamples(join(import.meta.dirname, "../..")).map((example) => example.require());
  const described = [
    ...examples,
    ...examples.map(({ name }) => ({ description: name })),
    ...BUILT_IN_SLOTS.flatMap((slot) => [slot, ...Object.values(slot.options ?? {})]),
    ...stacks.flatMap((stack) => dialectOf(stack).names(stack, macros)),
  ];
  expect(new Set(Object.keys(builtIns))).toEqual(new Set(described.flatMap(({ description }) => description ?? [])));
});
