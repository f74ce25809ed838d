import { BUILT_IN } from "../../../../shared/catalog.ts";
import { joinPieces } from "../../../../shared/plan.ts";
import { staticValues } from "../../../../shared/render-context.ts";
import { toMacroText } from "../../../../shared/render-helpers.ts";
import { quote } from "../../../../shared/text.ts";
import type { MacroCall, TurnState } from "../../turn-state.ts";
import type { Work } from "../../work.ts";
import type { Expression } from "../../template/ast.ts";
import { Evaluator } from "../../template/evaluator.ts";
import { describeValue, userMacros } from "../../template/paths.ts";
import { unresolvedLevel } from "../schema1.ts";
import type { Dialect } from "../dialect.ts";
import { isForeign, isIf, isShorthand } from "./analysis.ts";
import { isCharacterField } from "./character.ts";
import { TAVERN_HABITS } from "./layout.ts";
import { accepts, type TavernMacro } from "./macro.ts";
import { findMacro, TAVERN_MACROS } from "./macros.ts";
import { parseTavern } from "./parser.ts";
import { settingValue } from "./settings.ts";
import { isFalse, SHORTHAND_NAME, Variable } from "./variables.ts";
import { applyTrims, dedent } from "./whitespace.ts";

const VARIABLE_CONDITION = new RegExp(`^${SHORTHAND_NAME}$`);

const expandedFields = new WeakMap<TurnState, Map<string, string>>();

/** A variable of the stack, with its own macros expanded once for the turn. One that names itself finds nothing. */
function* expandField(name: string, state: TurnState, variant?: string): Work<string> {
  const source = variant ?? toMacroText(state.variables.get(name, "static") ?? "");
  const key = `${name} ${source}`;
  const fields = expandedFields.get(state) ?? new Map<string, string>();
  expandedFields.set(state, fields);
  if (!fields.has(key)) {
    fields.set(key, "");
    const nodes = parseTavern(source, []);
    const firstFinding = state.findings.length;
    fields.set(key, joinPieces(yield* new Evaluator(sillyTavern, state).render(nodes)));
    for (const finding of state.findings.slice(firstFinding)) {
      if (finding.path[0] !== "variables") Object.assign(finding, { path: ["variables", name] });
    }
  }
  return fields.get(key) ?? "";
}

function* run(macro: TavernMacro, args: string[], state: TurnState, expression: Expression): Work<string | undefined> {
  const field = macro.field && (yield* expandField(macro.field, state, macro.variant?.(args, state.stack)));
  return macro.expand(field === undefined ? args : [field], state, expression);
}

function* allArguments({ args }: Expression, call: MacroCall, state: TurnState): Work<string[]> {
  const values: string[] = [];
  let chars = 0;
  for (const index of args.keys()) {
    values.push(yield* call.arg(index));
    state.checkSize((chars += values[index]?.length ?? 0));
  }
  return values;
}

/** A condition that comes out as the name of a variable or a macro stands for its value. */
function* conditionValue(text: string, state: TurnState, expression: Expression): Work<string> {
  if (VARIABLE_CONDITION.test(text)) return Variable.fromShorthand(state, text).get();
  const macro = findMacro(text);
  if (macro && accepts(macro, 0)) return trimmed((yield* run(macro, [], state, expression)) ?? text);
  const setting = settingValue(text);
  return setting === undefined ? text : (yield* expandField(text, state)) || setting;
}

function trimmed(text: string): string {
  return joinPieces(applyTrims([{ text }]));
}

function* chooseBranch(expression: Expression, call: MacroCall, state: TurnState): Work<string> {
  const negation = /^!\s*/.exec(expression.rawArgs[0] ?? "")?.[0] ?? "";
  const condition = trimmed((yield* call.arg(0)).slice(negation.length));
  const holds = isFalse(yield* conditionValue(condition, state, expression)) === (negation !== "");
  const branch = trimmed(yield* call.arg(holds ? 1 : 2));
  return expression.name === "#if" ? branch : dedent(branch);
}

function unknown(name: string): string {
  return `${quote(name)} is not a SillyTavern macro, so it is sent as written. A stack variable or a module can supply it.`;
}

/** A module's macro, else a variable of the stack, else a setting, else the text as written with its arguments expanded. */
function* resolveForeign(expression: Expression, call: MacroCall, state: TurnState): Work<unknown> {
  const { name, raw, rawArgs, span } = expression;
  const macro = state.input.registry.macros.get(name);
  if (macro && macro.source !== BUILT_IN) return yield* state.expand(macro, call);
  if (!rawArgs.length && state.variables.get(name, "static") !== undefined) return yield* expandField(name, state);
  const setting = rawArgs.length ? undefined : settingValue(name);
  if (setting !== undefined) return setting;
  const level = unresolvedLevel(state.stack);
  if (level) state.report(level, "unknown-macro", unknown(name), span);
  const values = yield* allArguments(expression, call, state);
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
export const sillyTavern: Dialect = {
  ...TAVERN_HABITS,
  // By the name anywhere in the text, since a condition may use it without braces.
  readsReply: (source) => /lastCharMessage/i.test(source),
  expandsTyped: true,
  parse: parseTavern,
  polish: applyTrims,
  isVolatile: (name) => findMacro(name)?.volatile ?? false,

  *resolve(expression, call, state) {
    const { name, rawArgs } = expression;
    if (isIf(name)) return yield* chooseBranch(expression, call, state);
    if (isShorthand(name)) {
      return yield* Variable.fromShorthand(state, name).operate(rawArgs[0] ?? "", function* () {
        return (yield* call.arg(1)).trim();
      });
    }
    const macro = findMacro(name);
    if (!macro) return yield* resolveForeign(expression, call, state);
    return yield* run(macro, yield* allArguments(expression, call, state), state, expression);
  },

  fallBack({ raw, span }, state, failure) {
    if (failure) state.report("error", "macro-failed", failure, span);
    else state.report("warning", "malformed-macro", `${quote(raw)} has no value, so it is sent as written.`, span);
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
