import type { Difference, Measure, Run, StackResult } from "./contract.ts";
import { spendingOf } from "./headless-pi.ts";

const SHUFFLES = 5000;
const CHANCE = 0.05;

const MEASURES: Record<Measure, (run: Run) => number> = {
  passed: ({ check }) => Number(check?.passed ?? true),
  cost: ({ cost }) => cost,
  tokens: ({ tokens }) => tokens.total,
  toolCalls: ({ toolCalls }) => toolCalls,
  seconds: ({ seconds }) => seconds,
};

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]): number => sum(values) / values.length;

/** A permutation test: whether dealing the same values out at random gives so large a gap more than 1 time in 20. */
export function isWithinNoise(a: number[], b: number[]): boolean {
  const gapOf = (values: number[]): number => Math.abs(mean(values.slice(0, a.length)) - mean(values.slice(a.length)));
  const values = [...a, ...b];
  // Sums in another order differ in their last bits.
  const gap = gapOf(values) * (1 - 1e-9);
  // Seeded, so that the same runs always get the same verdict.
  let seed = 1;
  const shuffled = (): number[] =>
    values
      .map((value) => ({ value, key: (seed = (seed * 48271) % 0x7fffffff) }))
      .sort((x, y) => x.key - y.key)
      .map(({ value }) => value);
  return (
    Array.from({ length: SHUFFLES }, () => gapOf(shuffled())).filter((dealt) => dealt >= gap).length > SHUFFLES * CHANCE
  );
}

export function compare(ids: string[], runs: Run[]): { stacks: StackResult[]; differences: Difference[] } {
  const measures = Object.keys(MEASURES) as Measure[];
  const valuesOf = (id: string, measure: Measure): number[] =>
    runs.filter(({ stack, error }) => stack === id && error === undefined).map(MEASURES[measure]);

  const stacks = ids.map((id): StackResult => {
    const own = runs.filter(({ stack }) => stack === id);
    const passes = valuesOf(id, "passed");
    const means = measures.map((measure) => [measure, mean(valuesOf(id, measure))]);
    return {
      id,
      runs: own.length,
      passed: sum(passes),
      failed: passes.length - sum(passes),
      errors: own.length - passes.length,
      ...spendingOf(own.map(({ tokens, cost }) => ({ ...tokens, cost }))),
      requests: sum(own.map(({ requests }) => requests)),
      toolCalls: sum(own.map(MEASURES.toolCalls)),
      seconds: sum(own.map(MEASURES.seconds)),
      mean: passes.length ? (Object.fromEntries(means) as Record<Measure, number>) : null,
    };
  });

  const [against = "", ...others] = ids;
  const differences = others.flatMap((stack) =>
    measures.flatMap((measure) => {
      const [a, b] = [valuesOf(against, measure), valuesOf(stack, measure)];
      if (!a.length || !b.length) return [];
      return { stack, against, measure, difference: mean(b) - mean(a), withinNoise: isWithinNoise(a, b) };
    }),
  );
  return { stacks, differences };
}
