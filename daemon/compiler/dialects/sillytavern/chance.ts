import { takes, type TavernMacro } from "./macro.ts";

const MOST_DICE = 1000;

/** A lone argument is itself a list, split at `::` or else at commas. */
function choicesOf(args: string[]): string[] {
  const [list] = args;
  if (list === undefined || args.length > 1) return args;
  if (list.includes("::")) return list.split("::").map((choice) => choice.trim());
  return list.split(/(?<!\\),/).map((choice) => choice.trim().replaceAll("\\,", ","));
}

function choose(args: string[], fraction: number): string {
  const choices = choicesOf(args);
  return choices[Math.floor(fraction * choices.length)] ?? "";
}

/** A number in [0, 1) that depends only on the seed: FNV-1a, mixed once more so that its last characters count. */
function fractionOf(seed: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < seed.length; index++) hash = Math.imul(hash ^ seed.charCodeAt(index), 0x01000193);
  return (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
}

function roll(formula: string, random: () => number): string {
  const match = /^(?:([1-9]\d*)?d([1-9]\d*)([+-]\d+)?|([1-9]\d*))$/i.exec(formula);
  const [, dice = "1", sides = match?.[4], bonus = "0"] = match ?? [];
  if (!sides || Number(dice) > MOST_DICE) return "";
  const throws = Array.from({ length: Number(dice) }, () => 1 + Math.floor(random() * Number(sides)));
  return String(throws.reduce((sum, pips) => sum + pips, Number(bonus)));
}

export const CHANCE_MACROS: TavernMacro[] = [
  {
    name: "random",
    description: "One of the choices, drawn anew each time.",
    args: takes("choices..."),
    volatile: true,
    expand: (args, { input }) => choose(args, input.random()),
  },
  {
    name: "pick",
    description: "One of the choices, the same for the whole session.",
    args: takes("choices..."),
    expand: (args, { facts, path, stack }, { raw, span }) =>
      choose(args, fractionOf([facts.sessionId, stack.items[Number(path[1])]?.id, raw, span.start].join())),
  },
  {
    name: "roll",
    description: "Rolls dice, such as 2d6+1.",
    args: takes("formula"),
    volatile: true,
    expand: ([formula = ""], { input }) => roll(formula, input.random),
  },
];
