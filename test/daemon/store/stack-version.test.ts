import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { StackVersion } from "../../../daemon/store/stack-version.ts";
import { formatDiagnostic } from "../../../shared/diagnostics.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { SEEDED } from "../../support/properties.ts";
import { test } from "../../support/scratch.ts";
import { block, brief, load, rule, validate } from "../../support/stacks.ts";

const TEXT = JSON.stringify({ id: "café", items: [block("a", "one\r\ntwo")] }, null, 2);

function said(source: string | object): string[] {
  return load(source).diagnostics.map(formatDiagnostic);
}

describe("a file", () => {
  test.for([
    ["a byte-order mark", `\uFEFF${TEXT}`],
    ["CRLF", TEXT.replaceAll("\n", "\r\n")],
    ["comments", `// mine\n${TEXT.replace("[", "[ /* first */")}`],
    ["trailing commas", TEXT.replace("]", ",],")],
  ] as const)("with %s loads as the plain one does", ([, text], { scratch }) => {
    expect(StackVersion.read(scratch.write("a.json", text)).stack).toEqual(load(TEXT).require());
  });

  test.for([
    ["Latin-1", Buffer.from(TEXT, "latin1")],
    ["UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
    ["UTF-16 without a mark", Buffer.from("{}", "utf16le")],
  ] as const)("in %s is refused, with the cure", ([, bytes], { scratch }) => {
    expect(() => StackVersion.read(scratch.write("a.json", bytes)).require()).toThrow("with the encoding UTF-8");
  });

  test("may be 16 MB, and no more", ({ scratch }) => {
    const sized = (bytes: number) => `{"id":"a","items":[],"name":"`.padEnd(bytes - 2, "x") + '"}';
    expect(StackVersion.read(scratch.write("a.json", sized(LIMITS.fileBytes))).diagnostics).toEqual([]);
    const tooLarge = sized(LIMITS.fileBytes + 1);
    expect(() => StackVersion.read(scratch.write("a.json", tooLarge)).require()).toThrow("limit of 16 MB");
    expect(() => StackVersion.fromText(tooLarge)).toThrow("limit of 16 MB");
  });

  test.each([
    [64, []],
    [65, ["error nesting-limit"]],
    [10_000, ["error nesting-limit"]],
  ])("nested %i deep gives %j", (depth, expected) => {
    const deep = "[".repeat(depth - 2) + "]".repeat(depth - 2);
    expect(brief(validate(`{"schemaVersion":2,"id":"a","items":[],"parameters":{"a":${deep}}}`))).toEqual(expected);
  });
});

test.each([
  ["", "test.json:1:1: The file is empty."],
  ['{"id": "a"\n "items": []}', "test.json:2:2: A comma is missing before this."],
  ['{"id": "a", "items": []', "test.json:1:24: A closing } is missing."],
  ['{"id": "C:\\dir"}', "test.json:1:8: This text has a backslash that JSON does not know"],
  ["{“id”: 1}", 'test.json:1:2: "“id”" is not JSON. Use straight double quotes and plain spaces.'],
  ["```json\n{}\n```", "test.json:1:1: This is a Markdown code fence. Remove it"],
  ['{"autoActivate": True}', '"True" is not JSON. Write a number, true, false, or text in double quotes.'],
  ["[]", 'test.json:1:1: A stack is an object with "id" and "items".'],
  ['{"prompts": []}', "Convert it with /preset import."],
  ['{"id": "a"}', "test.json:1:1 items: is missing. Add a list in [ ]."],
  [
    '{"items": [\n  {"role": "sytem"}]}',
    'test.json:2:12 items[0].role: "sytem" is not a role. Use system, user, assistant or custom.',
  ],
  ['{"items": [], "mode": "append",\n"mode": 1}', "test.json:2:9 mode: 1 is not a mode."],
])("%j does not load: %s", (text, message) => {
  expect(() => load(text).require()).toThrow(message);
});

test.each([
  [{ mode: "Append" }, "mode"],
  [{ autoActivate: "true" }, "autoActivate"],
  [{ tools: { deny: "bash" } }, "tools.deny"],
  [{ tools: ["read"] }, "tools"],
  [{ variables: { age: 17 } }, "variables.age"],
  [{ items: [{ ...block("a", ""), enabled: "false" }] }, "items[0].enabled"],
  [{ items: [{ ...block("a", ""), role: { toString: 1 } }] }, "items[0].role"],
  [{ items: [null] }, "items[0]"],
  [{ regex: { rules: [rule("a", "", { maxChars: 0 })] } }, "regex.rules[0].maxChars"],
  [{ schemaVersion: 2, id: undefined }, "id"],
])("%j is an error at %s, and never a default", (stack, path) => {
  expect(brief(validate(stack))).toEqual([`error invalid-value ${path}`]);
});

test.each([
  [{ tool: { deny: ["bash"] } }, 'Did you mean "tools"?'],
  [{ tools: { denny: ["bash"] } }, 'Did you mean "deny"?'],
  [{ tools: { block: ["bash"] } }, "Use allow, deny or initial."],
  [{ items: [{ ...block("a", ""), enable: false }] }, 'Did you mean "enabled"?'],
  [{ regex: { rules: [rule("a", "", { maxMessage: 1 })] } }, 'Did you mean "maxMessages"?'],
  [{ regex: { rules: [rule("a", "", { replacement: "b" })] } }, 'Did you mean "replace"?'],
  [{ context: { merge_consecutive_roles: true } }, 'Did you mean "mergeConsecutiveRoles"?'],
  [{ deny: ["bash"] }, "Move it into tools or skills."],
  [{ followUps: "keep-layout" }, "Move it into context."],
  [{ rules: [] }, "Move it into regex."],
  [{ items: [{ slot: "chat-history", maxMessages: 3 }] }, "Move it into options."],
  [{ schemaVersion: "2" }, "Use the number 1 or 2."],
  ['{"items": [], "tools": {"deny": ["bash"]}, "tools": {}}', '"tools" appears twice'],
])("%j loads with a warning: %s", (source, hint) => {
  expect(said(source)).toEqual([expect.stringContaining(hint)]);
  expect(load(source).stack).toBeDefined();
});

test("unknown keys are kept, in silence", () => {
  const version = load({ author: "Kim", items: [{ ...block("a", ""), colour: "red" }] });
  expect(version).toMatchObject({ diagnostics: [], stack: { author: "Kim", items: [{ colour: "red" }] } });
});

test("the key __proto__ sets nothing", () => {
  const stack = load('{"items": [], "__proto__": {"autoActivate": true, "tools": {"deny": 1}}}').require();
  expect([stack.autoActivate, stack.tools]).toEqual([undefined, undefined]);
});

test("schema 1 may leave out what its earliest files did", () => {
  expect(load('{"items": [{"role": "user"}, {"id": 7, "slot": "chat-history"}]}').stack).toMatchObject({
    id: "test",
    mode: "replace",
    items: [
      { kind: "block", id: "item-1", content: "", enabled: true },
      { kind: "slot", id: "7" },
    ],
  });
});

test("a template error does not keep a stack from loading", () => {
  const stack = { schemaVersion: 2, items: [block("a", "{{ oops")] };
  expect(brief(validate(stack))).toEqual(["error template-syntax items[0].content"]);
  expect(load(stack).stack).toBeDefined();
});

test("a flood of warnings hides no error", () => {
  const items = Array.from({ length: 500 }, (_, index) => ({ id: `i${index}` }));
  const { diagnostics, stack } = load({ items, regex: { rules: [rule("(", "")] } });
  expect([diagnostics.length, diagnostics[0]?.code, stack]).toEqual([200, "invalid-regex", undefined]);
});

test("whatever stands in a field, or is cut off, the result is a stack or a located error", async () => {
  const sound = JSON.stringify({
    tools: { allow: ["a"] },
    regex: { rules: [rule("a", "b", { roles: ["user"] })] },
    items: [block("a", "b"), { slot: "chat-history", options: { roles: ["user"], maxChars: 1 } }],
  });
  const values = [...sound.matchAll(/(?<=[:[])("[^"]*"|\d|\["[^"]*"\])/g)];
  const replaced = fc
    .tuple(fc.constantFrom(...values), fc.json({ maxDepth: 2 }))
    .map(([{ index, 0: old }, json]) => sound.slice(0, index) + json + sound.slice(index + old.length));
  const cut = fc.nat(sound.length).map((length) => sound.slice(0, length));
  const holds = (text: string) =>
    Boolean(load(text).stack ?? validate(text).find(({ level }) => level === "error")?.line);
  await fc.assert(fc.property(fc.oneof(replaced, cut), holds), SEEDED);
});

test.for<[string, number, (count: number) => object]>([
  [
    "macros",
    LIMITS.macrosPerStack,
    (count) => ({ items: [{ id: "a", role: "user", content: "{{a}}".repeat(count) }] }),
  ],
  ["arguments", LIMITS.macrosPerStack, (count) => ({ items: [{ content: `{{a${"::".repeat(count - 1)}}}` }] })],
  ["macros", LIMITS.macrosPerStack, (count) => ({ syntax: "sillytavern", variables: { a: "<USER>".repeat(count) } })],
  ["line breaks", LIMITS.linesPerFile, (count) => ({ description: "\n".repeat(count) })],
  ["items", LIMITS.itemsPerStack, (count) => ({ items: Array(count).fill({}) })],
  ["values", LIMITS.valuesPerStack, (count) => ({ numbers: Array(count - 4).fill(0) })],
])("a stack's %s may number %d, and no more", ([what, limit, stackOf]) => {
  expect(load(stackOf(limit)).stack).toBeDefined();
  expect(() => load(stackOf(limit + 1)).require()).toThrow(
    new RegExp(`${what}.* limit of ${limit.toLocaleString("en")}`),
  );
});

test("a stack in which nearly every value is wrong fails by itself", () => {
  const items = [{ tags: Array(LIMITS.valuesPerStack - 10).fill(1) }];
  expect(load({ items }).diagnostics[0]).toMatchObject({ level: "error", code: "invalid-value" });
});
