import type { Level } from "../../../shared/diagnostics.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { quote } from "../../../shared/text.ts";
import { type Node, visitExpressions } from "../template/ast.ts";
import { parseMacros } from "./macro-parser.ts";
import { describeValue, isKnownPath, isVolatilePath, resolvePath } from "../template/paths.ts";
import { type Dialect, NATIVE_HABITS } from "./dialect.ts";

const UNRESOLVED_LEVELS = { warn: "warning", error: "error", keep: undefined } as const;

export function unresolvedLevel(stack: Stack): Level | undefined {
  return UNRESOLVED_LEVELS[stack.defaults?.unresolvedMacroPolicy ?? "warn"];
}

function unresolved(name: string): string {
  return `${quote(name)} is not a macro or a variable, so it is sent as written.`;
}

function assignedNames(blocks: Node[][]): string[] {
  const names: string[] = [];
  visitExpressions(blocks.flat(), ({ name, rawArgs: [first = "", second = ""] }) => {
    if (/^set(turn|session)?var$/.test(name))
      names.push((/^(turn|session)$/.test(first.trim()) ? second : first).trim());
  });
  return names;
}

/** A name is a macro, else a variable, else a schema 2 path. One that is none of these stays as it was written. */
export const schema1: Dialect = {
  ...NATIVE_HABITS,
  parse: parseMacros,
  isVolatile: isVolatilePath,

  *resolve({ name }, call, state) {
    const macro = state.input.registry.macros.get(name);
    if (macro) return yield* state.expand(macro, call);
    const variable = state.variables.get(name);
    return variable === undefined && name.includes(".") ? yield* resolvePath(name, state) : variable;
  },

  fallBack({ name, raw, span }, state, failure) {
    const level = unresolvedLevel(state.stack);
    if (failure) state.report("error", "macro-failed", failure, span);
    else if (level) state.report(level, "unknown-macro", unresolved(name), span);
    return raw;
  },

  names: (stack, macros) => [
    ...Object.entries(stack.variables ?? {}).map(([name, value]) => describeValue(name, value)),
    ...macros,
  ],

  checker(stack, macros, blocks) {
    const level = unresolvedLevel(stack);
    const known = new Set([...this.names(stack, macros).map(({ name }) => name), ...assignedNames(blocks)]);
    return ({ name, span }, condition) => {
      if (!level || known.has(name) || (name.includes(".") && isKnownPath(name, stack, macros))) return undefined;
      const message = condition
        ? `${quote(name)} is not a macro or a variable, so it counts as false.`
        : unresolved(name);
      return {
        level: condition ? "warning" : level,
        code: "unknown-macro",
        message: message + didYouMean(name, known),
        span,
      };
    };
  },
};
