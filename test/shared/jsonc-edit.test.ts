import { expect, test } from "vitest";
import { parseJsonc, rewriteJsonc, withKeyRenamed } from "../../shared/jsonc-edit.ts";

const LIST = `[ // in order
  // --- Voice ---
  // { "id": "old" },
  { "id": "a", }, // about a

  /* about b */
  { "id": "b" },
]`;

test.each<[string, string, (value: any) => unknown, string]>([
  [
    "trailing commas and odd spacing stay",
    '{ "a" : 1 ,"b": [1, 2,], }',
    (value) => ({ ...value, a: 2 }),
    '{ "a" : 2 ,"b": [1, 2,], }',
  ],
  [
    "a removed element leaves the comments above it",
    LIST,
    ([, b]) => [b],
    LIST.replace('  { "id": "a", }, // about a\n', ""),
  ],
  ["the last one does too", LIST, ([a]) => [a], LIST.replace('  { "id": "b" },\n', "")],
  [
    "an element that is renamed and moved keeps its comments",
    '[\n  { "id": "a" }, // one\n  { "id": "b" } // two\n]',
    ([a, b]) => [b, { ...a, id: "c" }],
    '[\n  { "id": "b" }, // two\n  { "id": "c" } // one\n]',
  ],
  [
    "a renamed key keeps its place",
    '{\n  "a": 1, // one\n  "b": 2\n}',
    (value) => ({ ...withKeyRenamed(withKeyRenamed(value, "a", "x"), "x", "y"), y: 3 }),
    '{\n  "y": 3, // one\n  "b": 2\n}',
  ],
  ["a list on one line stays on it", '["a", "b"]', () => ["b", "c"], '["b", "c"]'],
  ["an emptied list closes up", '[\n  "a"\n]', () => [], "[]"],
  ["a comment in an empty list stays", "[ // none\r\n]", () => [1], "[ // none\r\n  1\r\n]"],
  ["a line comment swallows nothing", "[1, // one\n 2]", () => [1], "[1 // one\n]"],
  ["a key that does not count is left alone", '{"a": 1, "a": 2}', () => ({ a: 3 }), '{"a": 1, "a": 3}'],
])("%s", (_name, text, edit, expected) => {
  expect(rewriteJsonc(text, edit(parseJsonc(text)))).toBe(expected);
});
