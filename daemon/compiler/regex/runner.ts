import { LRUCache } from "lru-cache";
import { type Part, readText, type TextPart } from "../../../shared/conversation.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { addCounts, joinPieces, type Piece, type RuleCount } from "../../../shared/plan.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { editPieces, Replacer, tooMuchText } from "./replacer.ts";
import { RewrittenText } from "./rewritten-text.ts";
import { reachOf, targets } from "./selection.ts";
import { runWithinLimit } from "./time-limit.ts";

interface Authored {
  pieces: Piece[];
}

interface Stored {
  parts: (Part | null)[];
  rules: string[];
}

export type RuleTarget = { role: string } & (Authored | Stored);

interface Tally {
  /** The rules that matched. */
  hits: RuleCount[];
  growth: number;
}

/** What the rules have made of one text so far. */
interface Outcome extends Tally {
  pieces: Piece[];
  lastMatched?: Rule;
}

/** One text on its way through the rules that reach it. */
interface Job {
  reach: Rule[];
  outcome: Outcome;
  finish(outcome: Outcome): void;
}

/** What one list of rules made of a stored part. */
interface Result extends Tally {
  /** The part that is sent, alone in a list, since most messages have no other. */
  parts: [Part];
  changedBy: string[];
}

type Results = WeakMap<Part, Result>;

// Keyed by the rules alone, so that results outlive an edit elsewhere in the stack.
const resultsByRules = new LRUCache<string, Results>({ max: 256, memoMethod: (): Results => new WeakMap() });

function newJob(reach: Rule[], pieces: Piece[], finish: Job["finish"]): Job {
  return { reach, finish, outcome: { pieces, hits: [], growth: 0 } };
}

function resultOf(part: TextPart, { pieces, hits, growth }: Outcome): Result {
  const changedBy = hits.filter((hit) => hit.changed).map((hit) => hit.ruleId);
  return { parts: [changedBy.length ? new RewrittenText(part, joinPieces(pieces)) : part], changedBy, hits, growth };
}

function advance(outcome: Outcome, rule: Rule, replacer: Replacer): Outcome {
  // The time limit can strike between any two statements, and the rule is then run again.
  if (outcome.lastMatched === rule) return outcome;
  const text = joinPieces(outcome.pieces);
  const edits = replacer.edits(text);
  if (!edits.length) return outcome;
  const pieces = editPieces(outcome.pieces, edits, rule.id);
  const edited = joinPieces(pieces);
  const hits = [...outcome.hits, { ruleId: rule.id, matches: edits.length, changed: Number(edited !== text) }];
  return { pieces, hits, lastMatched: rule, growth: outcome.growth + edited.length - text.length };
}

/** Applies rules to the parts of one request, and adds up what each of them did. */
export class RuleRunner {
  private readonly totals = new Map<string, RuleCount>();
  private growth = 0;

  run(rules: Rule[], { system, messages }: { system?: Authored; messages: RuleTarget[] }): void {
    if (!rules.length || !(system ?? messages.length)) return;
    addCounts(
      this.totals,
      rules.map(({ id }) => ({ ruleId: id, matches: 0, changed: 0 })),
    );
    const reachAt = reachOf(rules, messages, (reach) => ({
      reach,
      results: resultsByRules.memo(JSON.stringify(reach)),
    }));

    const jobs: Job[] = [];
    const onSystem = rules.filter((rule) => targets(rule, "system"));
    if (system) jobs.push(this.authoredJob(onSystem, system));
    for (const message of messages) {
      const { reach, results } = reachAt(message);
      if ("pieces" in message) jobs.push(this.authoredJob(reach, message));
      else this.applyKnown(message, reach, results, jobs);
    }
    if (jobs.length) this.work(rules, jobs);
  }

  counts(): RuleCount[] {
    return [...this.totals.values()];
  }

  private authoredJob(reach: Rule[], target: Authored): Job {
    return newJob(reach, target.pieces, (outcome) => {
      target.pieces = outcome.pieces;
      this.count(outcome);
    });
  }

  /** Rule by rule, so that the one that passes a limit can be named. */
  private work(rules: Rule[], jobs: Job[]): void {
    const chars = jobs.reduce((sum, { outcome }) => sum + joinPieces(outcome.pieces).length, 0);
    runWithinLimit(rules, chars, (rule) => {
      const replacer = new Replacer(rule);
      let growth = jobs.reduce((sum, { outcome }) => sum + outcome.growth, this.growth);
      for (const job of jobs.filter(({ reach }) => reach.includes(rule))) {
        const outcome = advance(job.outcome, rule, replacer);
        if ((growth += outcome.growth - job.outcome.growth) > LIMITS.outputChars) throw tooMuchText(rule);
        job.outcome = outcome;
      }
    });
    for (const job of jobs) job.finish(job.outcome);
  }

  /** Text that these rules have not seen becomes a job. */
  private applyKnown(message: Stored, reach: Rule[], results: Results, jobs: Job[]): void {
    for (let index = 0; index < message.parts.length; index++) {
      const part = message.parts[index];
      if (part?.type !== "text") continue;
      const known = results.get(part);
      if (known) this.apply(known, message, index);
      else jobs.push(this.partJob(reach, part, results, message, index));
    }
  }

  private partJob(reach: Rule[], part: TextPart, results: Results, message: Stored, index: number): Job {
    return newJob(reach, [{ text: readText(part) }], (outcome) => {
      const result = resultOf(part, outcome);
      results.set(part, result);
      this.apply(result, message, index);
    });
  }

  private apply(result: Result, message: Stored, index: number): void {
    this.count(result);
    if (!result.changedBy.length) return;
    const { parts, rules } = message;
    message.parts = parts.length === 1 ? result.parts : parts.with(index, result.parts[0]);
    message.rules = rules.length ? [...new Set([...rules, ...result.changedBy])] : result.changedBy;
  }

  private count({ hits, growth }: Tally): void {
    this.growth += growth;
    addCounts(this.totals, hits);
  }
}
