import { expect, test } from "vitest";
import { compile } from "../../support/compile.ts";
import { block, slot } from "../../support/stacks.ts";

function section(name?: string, more: object = {}) {
  return { ...slot("pi-section", { name }), id: name ?? "rest", ...more };
}

async function system(stack: object, names = ["preamble", "docs", "mcp"]): Promise<string[]> {
  const sections = names.map((name) => ({ name, text: name }));
  return (await compile(stack, { facts: { sections } })).system.split("\n\n");
}

test.each([
  [undefined, ["one", "two", "mcp"]],
  ["append", ["preamble", "docs", "mcp", "one", "two"]],
  ["prepend", ["one", "two", "preamble", "docs", "mcp"]],
])("the mode %s joins trimmed items with Pi's prompt", async (mode, expected) => {
  const items = [block("a", " one\n"), block("b", " "), { ...block("c", "off"), enabled: false }, block("d", "two")];
  expect(await system({ mode, items })).toEqual(expected);
});

test.each(["replace", "append", "prepend"])("in %s mode, empty output leaves Pi's prompt", async (mode) => {
  expect(await system({ mode, items: [block("a", "{{getvar::unset}}")] })).toEqual(["preamble", "docs", "mcp"]);
});

test("other extensions' sections go where the stack places them", async () => {
  expect(await system({ items: [section(), block("a", "own")] })).toEqual(["mcp", "own"]);
  expect(await system({ items: [section("mcp"), block("a", "own"), section()] })).toEqual(["mcp", "own"]);
});

test("other extensions' sections can be dropped, all or one", async () => {
  const own = block("a", "own");
  expect(await system({ items: [own], context: { extensionSections: false } })).toEqual(["own"]);
  expect(await system({ items: [own, section("mcp", { enabled: false })] })).toEqual(["own"]);
});

test("a mirror without one of Pi's sections does not get it back with the rest", async () => {
  expect(await system({ items: [section("preamble"), section()] })).toEqual(["preamble", "mcp"]);
});

test("a mirror keeps a section last that Pi added in mid-session", async () => {
  const items = [section("preamble"), section("skills"), section("cwd"), section()];
  expect(await system({ items }, ["preamble", "cwd", "skills"])).toEqual(["preamble", "cwd", "skills"]);
});

test("each piece names the item and the macro that it came from", async () => {
  expect((await compile({ items: [block("a", "in {{cwd}}")] })).plan.system).toEqual([
    { text: "in ", itemId: "a" },
    { text: "/project", itemId: "a", macro: "cwd" },
  ]);
});
