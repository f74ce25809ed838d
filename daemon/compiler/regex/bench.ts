import type { Span } from "../../../shared/diagnostics.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { applyEdits, Replacer } from "./replacer.ts";
import { runWithinLimit } from "./time-limit.ts";

const SHOWN_MATCHES = 1000;

export interface BenchResult {
  role: string;
  before: string;
  after: string;
  matchCount: number;
  /** The first matches, as offsets into `before`. */
  matches: Span[];
}

/** Shows what one rule does to each text. */
export function tryRule(rule: Rule, texts: { role: string; text: string }[]): BenchResult[] {
  const replacer = new Replacer(rule);
  const chars = texts.reduce((sum, { text }) => sum + text.length, 0);
  let results: BenchResult[] = [];
  runWithinLimit([rule], chars, () => {
    results = texts.map(({ role, text }) => {
      const edits = replacer.edits(text);
      const matches = edits.slice(0, SHOWN_MATCHES).map(({ start, end }) => ({ start, end }));
      return { role, before: text, after: applyEdits(text, edits), matchCount: edits.length, matches };
    });
  });
  return results;
}
