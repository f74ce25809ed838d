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
 * Runs each rule under the time limit for `chars` of text. Starting a timer costs more than most rules do, so they
 * share one; a rule that is interrupted gets a second try with the whole allowance to itself.
 */
export function runWithinLimit(rules: Rule[], chars: number, run: (rule: Rule) => void): void {
  const timeout = Math.ceil(LIMITS.ruleMs + (LIMITS.ruleMsPerMb * chars) / 1e6);
  const waiting = [...rules];
  for (let first = waiting[0]; first; first = waiting[0]) {
    const completed = completesWithin(timeout, () => {
      for (let rule = waiting[0]; rule; rule = waiting[0]) {
        run(rule);
        waiting.shift();
      }
    });
    if (!completed && waiting[0] === first) {
      const seconds = (timeout / 1000).toFixed(1);
      throw new ForgeError(
        "TIMEOUT",
        `Regex rule "${first.id}" ran past its time limit of ${seconds} s. Simplify its pattern, or disable it.`,
      );
    }
  }
}
