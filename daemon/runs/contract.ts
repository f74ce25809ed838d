/** What `run` takes and gives. The command line's `--json` prints the same. */
import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";

export interface RunOptions {
  task: string;
  /** Ids, or `none`. The others are compared with the first. */
  stacks: string[];
  /** A folder in the project. Pi and the commands run in its copy. */
  cwd?: string;
  repeat?: number;
  /** A shell command that prepares each copy. */
  setup?: string;
  /** A shell command that judges a copy after Pi has ended. Exit code 0 passes. */
  check?: string;
  model?: string;
  /** How many runs are under way at once. */
  jobs?: number;
  /** Seconds, for each of the setup, Pi and the check. */
  timeout?: number;
  /** US dollars, for all runs together. */
  maxCost?: number;
  /** Trusts the project for these runs, as Pi's `--approve` does. */
  approve?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: RunProgress) => void;
}

export type RunProgress =
  | { type: "copied"; leftOut: string[] }
  | { type: "started"; stack: string; attempt: number }
  | { type: "ended"; run: Run };

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  total: number;
}

export interface Spending {
  /** In US dollars, at the prices that Pi has for the model. */
  cost: number;
  tokens: Tokens;
  /** The share of the input that came from the provider's cache. */
  hitRate: number;
  requests: number;
  toolCalls: number;
  /** Pi's time, without the copy, the setup and the check. */
  seconds: number;
}

export interface Run extends Spending {
  stack: string;
  /** Counts this stack's runs, from 1. */
  attempt: number;
  reply: string;
  /** What Pi changed, as a patch. */
  diff: string;
  /** Null without a check, and after an error. */
  check: { passed: boolean; exitCode: number; output: string } | null;
  /** Why the run could not be judged. */
  error?: string;
  warnings: string[];
  /** Where they were saved. A Pi that never started has no session. */
  files: { reply: string; diff: string; session?: string; check?: string };
}

export type Measure = "passed" | "cost" | "tokens" | "toolCalls" | "seconds";

/** The sums over one stack's runs. */
export interface StackResult extends Spending {
  id: string;
  runs: number;
  passed: number;
  failed: number;
  errors: number;
  /** Over the runs without an error. Null if there is none. */
  mean: Record<Measure, number> | null;
}

/** How a stack's mean differs from the first stack's. */
export interface Difference {
  stack: string;
  against: string;
  measure: Measure;
  difference: number;
  withinNoise: boolean;
}

export interface RunReport {
  /** Every run was made, and none had an error or failed its check. */
  ok: boolean;
  stacks: StackResult[];
  runs: Run[];
  differences: Difference[];
  /** Why some runs were not made. */
  stopped?: string;
  /** Large folders that git ignores, which the copies lack. */
  leftOut: string[];
  folder: string;
}

const LONGEST_TIMEOUT = 86_400;
const words = z.string().regex(/\S/, "It is empty.");

const schema = z.strictObject({
  task: words,
  stacks: z
    .array(words)
    .min(1)
    .refine((ids) => new Set(ids).size === ids.length, "A stack is named twice. Use repeat to run it again."),
  cwd: words.default("."),
  repeat: z.int().min(1).max(1000).default(1),
  setup: words.optional(),
  check: words.optional(),
  model: words.optional(),
  jobs: z.int().min(1).max(64).default(1),
  timeout: z.number().positive().max(LONGEST_TIMEOUT).default(1800),
  maxCost: z.number().positive().optional(),
  approve: z.boolean().optional(),
});

export type Settings = z.infer<typeof schema>;

/** Options come from YAML and untyped scripts too, where a misspelt limit must not pass for no limit. */
export function checkSettings(options: unknown): Settings {
  const { data, error } = schema.safeParse(options);
  if (error) throw new ForgeError("BAD_REQUEST", `No run was started.\n${z.prettifyError(error)}`);
  return data;
}
