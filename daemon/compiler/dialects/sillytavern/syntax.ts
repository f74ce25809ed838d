import { BUILT_IN } from "../../../../shared/catalog.ts";
import { joinPieces } from "../../../../shared/plan.ts";
import { staticValues } from "../../../../shared/render-context.ts";
import { toMacroText } from "../../../../shared/render-helpers.ts";
import { quote } from "../../../../shared/text.ts";
import type { MacroCall } from "../../registry.ts";
import type { Scope } from "../../scope.ts";
import type { Work } from "../../work.ts";
import type { Expression } from "../../template/ast.ts";
import { Evaluator } from "../../template/evaluator.ts";
import { describeValue, userMacros } from "../../template/paths.ts";
import { unresolvedLevel } from "../schema1.ts";
import type { Syntax } from "../../template/syntax.ts";
import { isForeign, isIf, isShorthand } from "./analysis.ts";
import { isCharacterField } from "./character.ts";
import { accepts, type TavernMacro } from "./macro.ts";
import { findMacro, TAVERN_MACROS } from "./macros.ts";
import { parseTavern } from "./parser.ts";
import { isFalse, SHORTHAND_NAME, Variable } from "./variables.ts";
import { applyTrims, dedent } from "./whitespace.ts";

const VARIABLE_CONDITION = new RegExp(`^${SHORTHAND_NAME}$`);

const expandedFields = new WeakMap<Scope, Map<string, string>>();

/** A variable of the stack, with its own macros expanded once for the turn. One that names itself finds nothing. */
function* expandField(name: string, scope: Scope): Work<string> {
  const fields = expandedFields.get(scope) ?? new Map<string, string>();
  expandedFields.set(scope, fields);
  if (!fields.has(name)) {
    fields.set(name, "");
    const nodes = parseTavern(toMacroText(scope.variables.get(name, "static") ?? ""), []);
    const firstFinding = scope.findings.length;
    fields.set(name, joinPieces(yield* new Evaluator(sillyTavern, scope).render(nodes)));
    for (const finding of scope.findings.slice(firstFinding)) {
      if (finding.path[0] !== "variables") Object.assign(finding, { path: ["variables", name] });
    }
  }
  return fields.get(name) ?? "";
}

function* run(macro: TavernMacro, args: string[], scope: Scope, expression: Expression): Work<string | undefined> {
  return macro.expand(macro.field ? [yield* expandField(macro.field, scope)] : args, scope, expression);
}

function* allArguments({ args }: Expression, call: MacroCall, scope: Scope): Work<string[]> {
  const values: string[] = [];
  let chars = 0;
  for (const index of args.keys()) {
    values.push(yield* call.arg(index));
    scope.checkSize((chars += values[index]?.length ?? 0));
  }
  return values;
}

/** A condition that comes out as the name of a variable or a macro stands for its value. */
function* conditionValue(text: string, scope: Scope, expression: Expression): Work<string> {
  if (VARIABLE_CONDITION.test(text)) return Variable.fromShorthand(scope, text).get();
  const macro = findMacro(text);
  return macro && accepts(macro, 0) ? trimmed((yield* run(macro, [], scope, expression)) ?? text) : text;
}

function trimmed(text: string): string {
  return joinPieces(applyTrims([{ text }]));
}

function* chooseBranch(expression: Expression, call: MacroCall, scope: Scope): Work<string> {
  const negation = /^!\s*/.exec(expression.rawArgs[0] ?? "")?.[0] ?? "";
  const condition = trimmed((yield* call.arg(0)).slice(negation.length));
  const holds = isFalse(yield* conditionValue(condition, scope, expression)) === (negation !== "");
  const branch = trimmed(yield* call.arg(holds ? 1 : 2));
  return expression.name === "#if" ? branch : dedent(branch);
}

function unknown(name: string): string {
  return `${quote(name)} is not a SillyTavern macro, so it is sent as written. A stack variable or a module can supply it.`;
}

/** A module's macro, else a variable of the stack, else the text as written with its arguments expanded. */
function* resolveForeign(expression: Expression, call: MacroCall, scope: Scope): Work<unknown> {
  const { name, raw, rawArgs, span } = expression;
  const macro = scope.input.registry.macros.get(name);
  if (macro && macro.source !== BUILT_IN) return yield* scope.expand(macro, call);
  if (!rawArgs.length && scope.variables.get(name, "static") !== undefined) return yield* expandField(name, scope);
  const level = unresolvedLevel(scope.stack);
  if (level) scope.report(level, "unknown-macro", unknown(name), span);
  const values = yield* allArguments(expression, call, scope);
  let position = raw.indexOf(name) + name.length;
  let text = raw.slice(0, position);
  for (const [index, rawArg] of rawArgs.entries()) {
    const start = raw.indexOf(rawArg, position);
    text += raw.slice(position, start) + values[index];
    position = start + rawArg.length;
  }
  return text + raw.slice(position);
}

/** The macros of SillyTavern 1.19, as its parser-based engine runs them. */
export const sillyTavern: Syntax = {
  parse: parseTavern,
  polish: applyTrims,
  isVolatile: (name) => findMacro(name)?.volatile ?? false,

  *resolve(expression, call, scope) {
    const { name, rawArgs } = expression;
    if (isIf(name)) return yield* chooseBranch(expression, call, scope);
    if (isShorthand(name)) {
      return yield* Variable.fromShorthand(scope, name).operate(rawArgs[0] ?? "", function* () {
        return (yield* call.arg(1)).trim();
      });
    }
    const macro = findMacro(name);
    if (!macro) return yield* resolveForeign(expression, call, scope);
    return yield* run(macro, yield* allArguments(expression, call, scope), scope, expression);
  },

  fallBack({ raw, span }, scope, failure) {
    if (failure) scope.report("error", "macro-failed", `${failure} It is sent as written.`, span);
    else scope.report("warning", "malformed-macro", `${quote(raw)} has no value, so it is sent as written.`, span);
    return raw;
  },

  names: (stack, macros) => [
    ...TAVERN_MACROS.map(({ name, description, args }) => ({ name, description, args, source: BUILT_IN })),
    ...Object.entries(staticValues(stack))
      .filter(([name]) => !isCharacterField(name))
      .map(([name, value]) => describeValue(name, value)),
    ...userMacros(macros),
  ],

  checker(stack, macros) {
    const level = unresolvedLevel(stack);
    const known = new Set(this.names(stack, macros).map(({ name }) => name));
    return ({ name, span }) =>
      level && isForeign(name) && !known.has(name)
        ? { level, code: "unknown-macro", message: unknown(name), span }
        : undefined;
  },
};
