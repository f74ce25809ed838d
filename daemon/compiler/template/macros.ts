import { ownValue } from "../../../shared/json.ts";
import type { MacroArgument, VariableScope } from "../../../shared/module-api.ts";
import { toMacroText } from "../../../shared/render-helpers.ts";
import { RUNTIME_PATHS } from "../environment.ts";
import type { Macro, MacroCall, TurnState } from "../turn-state.ts";
import type { Work } from "../work.ts";
import { FILTERS } from "./filters.ts";

/** Each value macro, with the `runtime` value that it prints. */
export const VALUE_MACROS = new Map<string, keyof typeof RUNTIME_PATHS>([
  ["lastUserMessage", "lastUserMessage"],
  ["date", "date"],
  ["time", "time"],
  ["cwd", "cwd"],
  ["tools", "selectedToolsText"],
  ["selectedTools", "selectedToolsText"],
  ["activeModel", "activeModel"],
]);

function args(...names: string[]): MacroArgument[] {
  return names.map((name) => ({ name, required: name !== "else" }));
}

function* nameAt(call: MacroCall, index: number): Work<string> {
  return (yield* call.arg(index)).trim();
}

/** The variable that a set or clear names. Without a fixed scope, `turn::` or `session::` may come first. */
function* target(call: MacroCall, fixed?: VariableScope): Work<{ scope: VariableScope; name: string; next: number }> {
  const first = yield* nameAt(call, 0);
  if (!fixed && (first === "turn" || first === "session") && call.rawArgs.length > 1) {
    return { scope: first, name: yield* nameAt(call, 1), next: 2 };
  }
  return { scope: fixed ?? "turn", name: first, next: 1 };
}

function getter(name: string, from?: VariableScope): Macro {
  return {
    name,
    description: from ? `Reads a ${from} variable.` : "Reads a turn, session or static variable.",
    args: args("name"),
    *expand(call, state) {
      return toMacroText(state.variables.get(yield* nameAt(call, 0), from));
    },
  };
}

function variableMacros(fixed?: VariableScope): Macro[] {
  const suffix = `${fixed ?? ""}var`;
  return [
    getter(`get${suffix}`, fixed),
    {
      name: `set${suffix}`,
      description: `Sets a ${fixed ?? "turn"} variable and prints nothing.`,
      args: args("name", "value"),
      *expand(call, state) {
        const variable = yield* target(call, fixed);
        let value = "";
        for (let index = variable.next; index < call.rawArgs.length; index++) {
          value += (index > variable.next ? "::" : "") + (yield* call.arg(index));
          state.checkSize(value.length);
        }
        if (!variable.name) return undefined;
        state.setVariable(variable.scope, variable.name, value);
        return "";
      },
    },
    {
      name: `clear${suffix}`,
      description: `Clears a ${fixed ?? "turn"} variable.`,
      args: args("name"),
      *expand(call, state) {
        const variable = yield* target(call, fixed);
        state.variables.clear(variable.scope, variable.name);
        return "";
      },
    },
  ];
}

function conditional(
  name: string,
  subject: string,
  description: string,
  holds: (name: string, state: TurnState) => boolean,
): Macro {
  return {
    name,
    description,
    args: args(subject, "then", "else"),
    *expand(call, state) {
      return yield* call.arg(holds(yield* nameAt(call, 0), state) ? 1 : 2);
    },
  };
}

export const BUILT_IN_MACROS: Macro[] = [
  ...[...VALUE_MACROS].map(([name, key]): Macro => ({
    name,
    description: RUNTIME_PATHS[key],
    expand: (_call, state) => toMacroText(state.runtime[key]),
  })),
  ...variableMacros(),
  ...variableMacros("turn"),
  ...variableMacros("session"),
  getter("var"),
  ...[...FILTERS].map(([name, filter]): Macro => ({
    name,
    description: filter.description,
    args: args("value"),
    *expand(call) {
      return filter.apply(yield* call.arg(0));
    },
  })),
  conditional(
    "ifvar",
    "name",
    "Chooses by whether a variable is set.",
    (name, state) => state.variables.get(name) !== undefined,
  ),
  conditional(
    "iftools",
    "tool",
    "Chooses by whether a tool is active.",
    (name, state) => ownValue(state.runtime.tool, name) === true,
  ),
  conditional(
    "ifslot",
    "slot",
    "Chooses by whether a slot is enabled.",
    (name, state) => ownValue(state.runtime.slot, name) === true,
  ),
  {
    name: "ifeq",
    description: "Chooses by whether a variable has a value.",
    args: args("name", "expected", "then", "else"),
    *expand(call, state) {
      const value = state.variables.get(yield* nameAt(call, 0));
      const expected = yield* call.arg(1);
      return yield* call.arg(value !== undefined && toMacroText(value) === expected ? 2 : 3);
    },
  },
];
