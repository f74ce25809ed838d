import { assert, constantFrom, property, string } from "fast-check";
import { expect, test } from "vitest";
import { smallestChange } from "../../shared/smallest-change.ts";
import { SEEDED } from "../support/properties.ts";

test("the smallest change turns any text into any other", () => {
  const text = string({ unit: constantFrom("a", "b", "\n", "界") });
  assert(
    property(text, text, (before, after) => {
      const { from, to, insert } = smallestChange(before, after);
      expect(before.slice(0, from) + insert + before.slice(to)).toBe(after);
      expect(from).toBeLessThanOrEqual(to);
    }),
    SEEDED,
  );
});
