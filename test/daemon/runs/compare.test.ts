import { expect, test } from "vitest";
import { isWithinNoise } from "../../../daemon/runs/compare.ts";

const passes = (passed: number, runs: number) => Array.from({ length: runs }, (_, index) => Number(index < passed));

// The chances are those of Fisher's exact test, on both sides.
test.each([
  [1, 0, 1, "1", true],
  [3, 0, 3, "0.10", true],
  [4, 0, 4, "0.029", false],
  [5, 2, 5, "0.17", true],
  [5, 0, 5, "0.008", false],
  [9, 3, 10, "0.020", false],
  [8, 3, 10, "0.070", true],
  [5, 5, 5, "1", true],
])("%i against %i passes of %i, a chance of %s, is noise: %s", (a, b, runs, _chance, isNoise) => {
  expect(isWithinNoise(passes(a, runs), passes(b, runs))).toBe(isNoise);
});

test("costs that overlap are noise, and costs that lie apart are not", () => {
  expect(isWithinNoise([0.1, 0.3, 0.2, 0.5, 0.2], [0.2, 0.4, 0.3, 0.3, 0.4])).toBe(true);
  expect(isWithinNoise([0.1, 0.12, 0.11, 0.13, 0.1], [0.2, 0.22, 0.19, 0.3, 0.21])).toBe(false);
});
