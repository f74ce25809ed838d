import { joinPieces, type Piece, type RenderedTurn } from "../../../shared/plan.ts";
import type { Rule, Stack } from "../../../shared/stack-schema.ts";
import { TurnState } from "../turn-state.ts";
import { TemplateError } from "../template/ast.ts";
import { Evaluator } from "../template/evaluator.ts";
import { PORTABLE_DIALECT } from "../dialects/index.ts";
import type { Work } from "../work.ts";
import { patternFault, REFERENCE } from "./replacer.ts";

type Expansions = NonNullable<RenderedTurn["rules"]>;

/** A noncharacter that stands around a reference's number while the macros run. */
const MASK = "\uFDD1";

function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

function render(text: string, state: TurnState): Work<Piece[]> {
  return new Evaluator(PORTABLE_DIALECT, state).render(PORTABLE_DIALECT.parse(text, []));
}

/** References pass through the macros untouched, and a `$` that a macro prints stays a `$`. */
function* expandReplacement(replace: string, state: TurnState): Work<string> {
  const references: string[] = [];
  const masked = replace.replace(REFERENCE, (reference) =>
    reference === "$$" ? "$" : `${MASK}${references.push(reference) - 1}${MASK}`,
  );
  return joinPieces(yield* render(masked, state))
    .split(MASK)
    .map((part, index) => (index % 2 ? (references[Number(part)] ?? "") : part.replaceAll("$", () => "$$")))
    .join("");
}

function* expandRule(rule: Rule, state: TurnState): Work<Expansions[number]> {
  const pieces = rule.macros === "replace" ? [{ text: rule.pattern }] : yield* render(rule.pattern, state);
  const escapes = rule.macros === "escaped-pattern";
  const pattern = pieces.map(({ text, macro }) => (macro && escapes ? escapePattern(text) : text)).join("");
  const trimStrings: string[] = [];
  for (const text of rule.trimStrings ?? []) trimStrings.push(joinPieces(yield* render(text, state)));
  const replace = yield* expandReplacement(rule.replace, state);
  const fault = pattern ? patternFault(pattern, rule.flags) : "it is empty";
  if (!fault) return { id: rule.id, pattern, replace, trimStrings };
  throw new TemplateError("invalid-regex", `With its macros expanded, the pattern is not valid: ${fault}.`, {
    start: 0,
    end: 0,
  });
}

/** Expands the rules' macros for a turn. They read the variables as the last turn left them, and change none. */
export function* expandRules(turn: TurnState): Work<Expansions> {
  const expansions: Expansions = [];
  let state: TurnState | undefined;
  for (const [index, rule] of turn.stack.regex?.rules.entries() ?? []) {
    if (!rule.enabled || !rule.macros) continue;
    state ??= new TurnState(turn.input);
    state.path = turn.path = ["regex", "rules", index];
    try {
      expansions.push(yield* expandRule(rule, state));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      turn.report("error", error.code, error.message);
      expansions.push({ id: rule.id, enabled: false });
    }
  }
  turn.findings.push(...(state?.findings ?? []));
  return expansions;
}

export function withExpandedRules(stack: Stack, { rules: expansions }: Pick<RenderedTurn, "rules">): Stack {
  if (!stack.regex || !expansions?.length) return stack;
  const byId = new Map(expansions.map((expansion) => [expansion.id, expansion]));
  const rules = stack.regex.rules.map((rule) => ({ ...rule, ...byId.get(rule.id) }));
  return { ...stack, regex: { ...stack.regex, rules } };
}
