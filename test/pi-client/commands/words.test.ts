import { array, assert, property, string } from "fast-check";
import { expect, test } from "vitest";
import { splitWords } from "../../../pi-client/commands/words.ts";
import { SEEDED } from "../../support/properties.ts";

test.each([
  ['"my presets/灯塔.json" --dry-run', ["my presets/灯塔.json", "--dry-run"]],
  ["--set 'char=Old Tom' --set user='Ann Lee'", ["--set", "char=Old Tom", "--set", "user=Ann Lee"]],
  ["my\\ preset.json", ["my preset.json"]],
  ["C:\\presets\\new.json", ["C:\\presets\\new.json"]],
  ["Tom's and Ann's.json", ["Tom's", "and", "Ann's.json"]],
  ['"unclosed quote', ['"unclosed', "quote"]],
  ["  ", []],
])("splits %s", (text, words) => {
  expect(splitWords(text)).toEqual(words);
});

test("any word comes back whole from double quotes", () => {
  const words = array(string({ unit: "grapheme" }).map((word) => word.replaceAll('"', "")));
  const survives = property(words, (all) => {
    expect(splitWords(all.map((word) => `"${word}"`).join(" "))).toEqual(all);
  });
  assert(survives, SEEDED);
});
