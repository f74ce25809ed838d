import { LRUCache } from "lru-cache";
import type { Part } from "../../../shared/conversation.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { addCounts, joinPieces, type Piece, type RuleCount } from "../../../shared/plan.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { editPieces, Replacer, tooMuchText } from "./replacer.ts";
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

/** What one list of rules made of each part of a history that it has seen. */
type Results = WeakMap<Part, Tally & { part: Part }>;

// Keyed by the rules alone, so that results outlive an edit elsewhere in the stack.
const resultsByRules = new LRUCache<string, Results>({ max: 256, memoMethod: (): Results => new WeakMap() });

function newJob(reach: Rule[], pieces: Piece[], finish: Job["finish"]): Job {
  return { reach, finish, outcome: { pieces, hits: [], growth: 0 } };
}

function partJob(reach: Rule[], part: Extract<Part, { type: "text" }>, results: Results): Job {
  return newJob(reach, [{ text: part.text ?? "" }], ({ pieces, hits, growth }) => {
    const text = joinPieces(pieces);
    const isChanged = hits.some((hit) => hit.changed);
    results.set(part, { part: isChanged ? { type: "text", chars: text.length, text } : part, hits, growth });
  });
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
      else
        for (const part of message.parts)
          if (part?.type === "text" && !results.has(part)) jobs.push(partJob(reach, part, results));
    }
    if (jobs.length) this.work(rules, jobs);
    for (const message of messages) if ("parts" in message) this.applyResults(message, reachAt(message).results);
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

  private applyResults(message: Stored, results: Results): void {
    message.parts.forEach((part, index) => {
      const result = part && results.get(part);
      if (!result?.hits.length) return;
      this.count(result);
      if (result.part === part) return;
      const added = result.hits.filter(({ ruleId, changed }) => changed && !message.rules.includes(ruleId));
      message.parts = message.parts.with(index, result.part);
      message.rules = message.rules.concat(added.map(({ ruleId }) => ruleId));
    });
  }

  private count({ hits, growth }: Tally): void {
    this.growth += growth;
    addCounts(this.totals, hits);
  }
}
