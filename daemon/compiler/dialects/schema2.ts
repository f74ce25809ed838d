import { didYouMean } from "../../../shared/suggest.ts";
import { listOf, quote } from "../../../shared/text.ts";
import { RUNTIME_PATHS } from "../environment.ts";
import { TemplateError, visitExpressions } from "../template/ast.ts";
import { VALUE_MACROS } from "../template/macros.ts";
import { isKnownPath, isVolatilePath, pathNames, resolvePath } from "../template/paths.ts";
import { parseStrict } from "./strict-parser.ts";
import { type Dialect, NATIVE_HABITS } from "./dialect.ts";

/** Where a name is looked for. A bare one is a parameter, else a value macro, else a user's macro. */
function candidates(name: string): string[] {
  if (name.includes(".")) return [name];
  const runtimeKey = VALUE_MACROS.get(name);
  return [`parameters.${name}`, runtimeKey ? `runtime.${runtimeKey}` : `extensions.${name}`];
}

function remedyFor(name: string): string {
  if (name.startsWith("extensions.")) return " Load the module that registers it.";
  if (name.startsWith("runtime.")) return ` Under runtime, use ${listOf(Object.keys(RUNTIME_PATHS))}.`;
  return " Add it to parameters, or keep it as text between {% raw %} and {% endraw %}.";
}

/** Strict templates: an expression without a value is an error of its block. */
export const schema2: Dialect = {
  ...NATIVE_HABITS,
  parse: parseStrict,
  isVolatile: isVolatilePath,
  names: pathNames,

  *resolve({ name }, _call, state) {
    for (const path of candidates(name)) {
      const value = yield* resolvePath(path, state);
      if (value !== undefined) return value;
    }
    return undefined;
  },

  fallBack({ name, span }, _scope, failure) {
    throw new TemplateError(failure ? "macro-failed" : "unknown-path", failure ?? `${quote(name)} has no value.`, span);
  },

  checker(stack, macros, blocks) {
    const paths = pathNames(stack, macros).map(({ name }) => name);
    const known = [...paths, ...paths.map((path) => path.slice(path.indexOf(".") + 1))];
    const tested = new Set<string>();
    visitExpressions(blocks.flat(), ({ name }, condition) => {
      if (condition && typeof condition.comparison?.to !== "string") tested.add(name);
    });
    const isTested = (name: string): boolean => {
      const parent = name.slice(0, name.lastIndexOf(".") + 1).slice(0, -1);
      return tested.has(name) || (parent !== "" && !isKnownPath(parent, stack, macros) && isTested(parent));
    };
    return ({ name, span }) => {
      if (candidates(name).some((path) => isKnownPath(path, stack, macros))) return undefined;
      const hint = didYouMean(name, known);
      // Testing for an optional value is how templates are meant to be used, unless it looks like a slip.
      if (isTested(name) && !hint) return undefined;
      if (isTested(name))
        return { level: "warning", code: "unknown-path", message: `${quote(name)} has no value.${hint}`, span };
      return {
        level: "error",
        code: "unknown-path",
        message: `${quote(name)} has no value.${hint || remedyFor(name)}`,
        span,
      };
    };
  },
};
