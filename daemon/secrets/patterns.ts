import { runInNewContext } from "node:vm";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { quote } from "../../shared/text.ts";
import type { Credential } from "./detect.ts";

/** What one of the user's patterns finds in each text. A named group is the secret, and gives it its name. */
export function findByPattern(pattern: string, texts: string[]): Credential[][] {
  const shape = new RegExp(pattern, "dgm");
  const job = (): Credential[][] =>
    texts.map((text) =>
      [...text.matchAll(shape)].flatMap(({ indices }) => {
        const groups = Object.entries(indices?.groups ?? {}).filter(([, span]) => span);
        const spans = groups.length ? groups : [["pattern", indices?.[0]] as const];
        return spans.map(([kind, [start, end] = [0, 0]]) => ({ kind, start, end }));
      }),
    );
  const chars = texts.reduce((sum, text) => sum + text.length, 0);
  const timeout = Math.ceil(LIMITS.ruleMs + (LIMITS.ruleMsPerMb * chars) / 1e6);
  try {
    return runInNewContext("job()", { job }, { timeout }) as Credential[][];
  } catch (error) {
    if (ownValue(error, "code") !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new ForgeError("TIMEOUT", `The pattern ${quote(pattern)} ran past its time limit. Simplify it.`);
  }
}
