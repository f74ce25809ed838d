import { LRUCache } from "lru-cache";
import { type Part, sizeOf } from "../../../shared/conversation.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { addCounts, joinPieces, type Piece, type RuleCount } from "../../../shared/plan.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { applyEdits, editPieces, Replacer, tooMuchText } from "./replacer.ts";
import { selectMessages, targets } from "./selection.ts";
import { runWithinLimit } from "./time-limit.ts";

interface Authored {
  pieces: Piece[];
}

interface Stored {
  parts: (Part | null)[];
  rules: string[];
}

export type RuleTarget = { role: string } & (Authored | Stored);

type TextPart = Extract<Part, { type: "text" }>;

/** A rule, with what it made of each text that it has seen. Null means no match. */
interface CompiledRule {
  replacer: Replacer;
  results: WeakMap<Part, { part: TextPart; matches: number } | null>;
}

// Keyed by what decides a rule's result, so that results outlive an edit elsewhere in the stack.
const compiledRules = new LRUCache<string, CompiledRule>({ max: 1000 });

function compile(rule: Rule): CompiledRule {
  const key = JSON.stringify([rule.id, rule.pattern, rule.flags, rule.replace, rule.trimStrings, rule.maxChars]);
  const compiled = compiledRules.get(key) ?? { replacer: new Replacer(rule), results: new WeakMap() };
  compiledRules.set(key, compiled);
  return compiled;
}

/** One rule's pass. Its changes wait until it is through, because the time limit may make it start again. */
class Pass {
  readonly count: RuleCount;
  readonly changes: (() => void)[] = [];
  growth = 0;
  private readonly compiled: CompiledRule;

  constructor(private readonly rule: Rule) {
    this.compiled = compile(rule);
    this.count = { ruleId: rule.id, matches: 0, changed: 0 };
  }

  authored(target: Authored): void {
    const text = joinPieces(target.pieces);
    const edits = this.compiled.replacer.edits(text);
    if (!edits.length) return;
    const pieces = editPieces(target.pieces, edits, this.rule.id);
    const edited = joinPieces(pieces);
    this.record(edits.length, edited !== text, edited.length - text.length);
    this.changes.push(() => (target.pieces = pieces));
  }

  stored(target: Stored): void {
    let parts = target.parts;
    for (const [index, part] of target.parts.entries()) {
      const result = part?.type === "text" ? this.resultFor(part) : null;
      if (!result) continue;
      this.record(result.matches, result.part !== part, result.part.chars - sizeOf([part]));
      if (result.part !== part) parts = parts.with(index, result.part);
    }
    if (parts === target.parts) return;
    const rules = [...target.rules, this.rule.id];
    this.changes.push(() => Object.assign(target, { parts, rules }));
  }

  private resultFor(part: TextPart): { part: TextPart; matches: number } | null {
    const { replacer, results } = this.compiled;
    const known = results.get(part);
    if (known !== undefined) return known;
    const original = part.text ?? "";
    const edits = replacer.edits(original);
    const text = applyEdits(original, edits);
    const edited: TextPart = text === original ? part : { type: "text", chars: text.length, text };
    const result = edits.length ? { part: edited, matches: edits.length } : null;
    results.set(part, result);
    return result;
  }

  private record(matches: number, changed: boolean, growth: number): void {
    this.count.matches += matches;
    this.count.changed += Number(changed);
    if ((this.growth += growth) > LIMITS.outputChars) throw tooMuchText(this.rule);
  }
}

/** Applies rules to the parts of one request, and adds up what each of them did. */
export class RuleRunner {
  private readonly totals = new Map<string, RuleCount>();
  private growth = 0;

  run(rules: Rule[], { system, messages }: { system?: Authored; messages: RuleTarget[] }): void {
    if (!rules.length || !(system ?? messages.length)) return;
    const size = (target: Authored | Stored): number =>
      "pieces" in target ? joinPieces(target.pieces).length : sizeOf(target.parts);
    const chars = messages.reduce((sum, message) => sum + size(message), system ? size(system) : 0);
    // The limit can strike between any two statements, so a pass that is through is only ever committed again.
    const passes = new Map<Rule, Pass>();
    runWithinLimit(rules, chars, (rule) => {
      const pass = passes.get(rule) ?? this.pass(rule, system, messages);
      passes.set(rule, pass);
      if ([...passes.values()].reduce((sum, { growth }) => sum + growth, this.growth) > LIMITS.outputChars)
        throw tooMuchText(rule);
      for (const change of pass.changes) change();
    });
    for (const { count, growth } of passes.values()) {
      addCounts(this.totals, [count]);
      this.growth += growth;
    }
  }

  counts(): RuleCount[] {
    return [...this.totals.values()];
  }

  private pass(rule: Rule, system: Authored | undefined, messages: RuleTarget[]): Pass {
    const pass = new Pass(rule);
    if (system && targets(rule, "system")) pass.authored(system);
    for (const message of targets(rule, "messages") ? selectMessages(rule, messages) : []) {
      if ("pieces" in message) pass.authored(message);
      else pass.stored(message);
    }
    return pass;
  }
}
