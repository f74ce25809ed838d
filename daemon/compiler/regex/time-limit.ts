import { createContext, Script } from "node:vm";
import { ForgeError } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Rule } from "../../../shared/stack-schema.ts";

// A script with a timeout is the only way to interrupt a running regular expression without ending the thread.
const script = new Script("job()");
const sandbox: { job?: () => void } = createContext({});

function completesWithin(timeout: number, job: () => void): boolean {
  sandbox.job = job;
  try {
    script.runInContext(sandbox, { timeout });
    return true;
  } catch (error) {
    if (ownValue(error, "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  } finally {
    sandbox.job = undefined;
  }
}

/**
 * Runs each job under the time limit for `chars` of text. Starting a timer costs more than most patterns do, so they
 * share one; a job that is interrupted gets a second try with the whole allowance to itself.
 */
export function runEachWithinLimit<Job>(
  jobs: Job[],
  chars: number,
  run: (job: Job) => void,
  nameOf: (job: Job) => string,
): void {
  const timeout = Math.ceil(LIMITS.ruleMs + (LIMITS.ruleMsPerMb * chars) / 1e6);
  let next = 0;
  while (next < jobs.length) {
    const first = next;
    const completed = completesWithin(timeout, () => {
      for (; next < jobs.length; next++) run(jobs[next] as Job);
    });
    if (!completed && next === first) {
      const seconds = (timeout / 1000).toFixed(1);
      throw new ForgeError(
        "TIMEOUT",
        `${nameOf(jobs[first] as Job)} ran past its time limit of ${seconds} s. Simplify its pattern, or disable it.`,
      );
    }
  }
}

export function runWithinLimit(rules: Rule[], chars: number, run: (rule: Rule) => void): void {
  runEachWithinLimit(rules, chars, run, ({ id }) => `Regex rule "${id}"`);
}
