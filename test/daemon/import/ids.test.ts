import { expect, test } from "vitest";
import { stackIdFor, UniqueIds } from "../../../daemon/import/sillytavern/ids.ts";
import { meansNoStack, PORTABLE_ID } from "../../../shared/selector.ts";

test("a plain name gives a plain id", () => {
  expect(stackIdFor("Harbor Tales (v2.1).JSON", "preset")).toBe("harbor-tales-v2-1");
});

test("names that an id cannot spell still give usable, distinct ids", () => {
  const long = "a".repeat(200);
  const names = [
    "灯塔",
    "港口",
    "灯塔 v2",
    "港口 v2",
    "🌊",
    "🔥",
    "Café",
    "Cafe",
    "none",
    "---",
    "",
    `${long}1`,
    `${long}2`,
  ];
  const ids = names.map((name) => stackIdFor(`${name}.json`, "preset"));
  expect(new Set(ids).size).toBe(names.length);
  expect(ids.filter((id) => !PORTABLE_ID.test(id) || meansNoStack(id) || id.length > 70)).toEqual([]);
});

test("a name gives the same id as macOS and as Linux spell it", () => {
  expect(stackIdFor("Café.json".normalize("NFD"), "card")).toBe(stackIdFor("Café.json", "card"));
});

test("a numbered repeat does not take an id that is in use", () => {
  const ids = new UniqueIds(["a-2"]);
  expect(["a", "a", "a", "a-3"].map((id) => ids.take(id))).toEqual(["a", "a-2-2", "a-3", "a-3-2"]);
});
