import { BUILT_IN } from "../../../shared/catalog.ts";
import { isRecord, ownValue } from "../../../shared/json.ts";
import type { MacroInfo } from "../../../shared/module-api.ts";
import { staticValues } from "../../../shared/render-context.ts";
import { toMacroText } from "../../../shared/render-helpers.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { shorten } from "../../../shared/text.ts";
import { RUNTIME_PATHS } from "../environment.ts";
import type { TurnState } from "../turn-state.ts";
import type { Work } from "../work.ts";

function descend(value: unknown, keys: string[]): unknown {
  return keys.reduce(ownValue, value);
}

/** The value of a path under `runtime`, `parameters` or `extensions`. */
export function* resolvePath(path: string, state: TurnState): Work<unknown> {
  const [root, ...keys] = path.split(".");
  if (root === "runtime") return descend(state.runtime, keys);
  if (root === "parameters") return descend(staticValues(state.stack), keys);
  if (root === "extensions" && keys[0]) return descend(yield* state.extension(keys[0]), keys.slice(1));
  return undefined;
}

/** Whether a path can have a value, as far as that is known before a turn. */
export function isKnownPath(path: string, stack: Stack, macros: MacroInfo[]): boolean {
  const [root, ...keys] = path.split(".");
  const [first] = keys;
  if (root === "parameters") return descend(staticValues(stack), keys) !== undefined;
  if (root === "extensions") return userMacros(macros).some((macro) => macro.name === first);
  if (root !== "runtime") return false;
  const takesName = first === "tool" || first === "slot";
  return first === undefined || (Object.hasOwn(RUNTIME_PATHS, first) && keys.length <= (takesName ? 2 : 1));
}

export function isVolatilePath(name: string): boolean {
  return /^(runtime\.)?(time|lastUserMessage)$|^runtime\.populatedAt$/.test(name);
}

export function userMacros(macros: MacroInfo[]): MacroInfo[] {
  return macros.filter((macro) => macro.source !== BUILT_IN);
}

export function describeValue(name: string, value: unknown): MacroInfo {
  return { name, description: isRecord(value) ? "An object." : shorten(toMacroText(value), 80), source: "stack" };
}

function parameterNames(prefix: string, values: Record<string, unknown>): MacroInfo[] {
  return Object.entries(values).flatMap(([key, value]) => [
    describeValue(`${prefix}.${key}`, value),
    ...(isRecord(value) ? parameterNames(`${prefix}.${key}`, value) : []),
  ]);
}

export function pathNames(stack: Stack, macros: MacroInfo[]): MacroInfo[] {
  return [
    ...parameterNames("parameters", staticValues(stack)),
    ...Object.entries(RUNTIME_PATHS).map(([key, description]) => ({
      name: `runtime.${key}`,
      description,
      source: BUILT_IN,
    })),
    ...userMacros(macros).map(({ name, description, source }) => ({ name: `extensions.${name}`, description, source })),
  ];
}
