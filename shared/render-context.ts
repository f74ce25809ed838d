import { ownValue } from "./json.ts";
import type {
  ItemSnapshot,
  MacroContext,
  RenderContext,
  RuntimeSnapshot,
  SlotContext,
  SlotInfo,
  StackSnapshot,
  TemplateEnvironment,
  VariableAccess,
} from "./module-api.ts";
import { createHelpers, toMacroText, toPromptText } from "./render-helpers.ts";

/** Everything a renderer's context is made from. It is plain data, so that it can be sent to a Pi. */
export interface RenderSnapshot {
  stack: StackSnapshot;
  runtime: Omit<RuntimeSnapshot, "now">;
  env: TemplateEnvironment;
  now: number;
  utcOffsetMinutes: number;
}

export function staticValues(stack: StackSnapshot): Record<string, unknown> {
  return (stack.schemaVersion === 2 ? stack.parameters : stack.variables) ?? {};
}

export function createVariableAccess(
  stack: StackSnapshot,
  { variables }: Pick<RuntimeSnapshot, "variables">,
): VariableAccess {
  const scopes = { ...variables, static: staticValues(stack) };
  return {
    get: (name, scope) =>
      (scope ? [scopes[scope]] : [scopes.turn, scopes.session, scopes.static])
        .map((values) => ownValue(values, name))
        .find((value) => value !== undefined),
    // Variables are stored as JSON. A plain assignment would treat one named __proto__ as the prototype.
    set: (scope, name, value) =>
      void Object.defineProperty(variables[scope], name, {
        value: typeof value === "string" ? value : (JSON.parse(JSON.stringify(value) ?? "null") as unknown),
        enumerable: true,
        writable: true,
        configurable: true,
      }),
    clear: (scope, name) => void Reflect.deleteProperty(variables[scope], name),
    toMacroText,
    toPromptText,
  };
}

function renderContext({ stack, runtime, env, now, utcOffsetMinutes }: RenderSnapshot): RenderContext {
  return {
    stack,
    env,
    runtime: { ...runtime, now: new Date(now) },
    helpers: createHelpers(utcOffsetMinutes),
    variables: createVariableAccess(stack, runtime),
  };
}

export function macroContext(
  snapshot: RenderSnapshot,
  name: string,
  rawArgs: string[],
  expandArg: (index: number) => string,
): MacroContext {
  return {
    ...renderContext(snapshot),
    name,
    command: name,
    rawArgs,
    expandArg,
    expandJoinedArgs: (from) =>
      rawArgs
        .slice(from)
        .map((_, index) => expandArg(from + index))
        .join("::"),
  };
}

export function withDefaults(declared: SlotInfo["options"] = {}, item: ItemSnapshot): Record<string, unknown> {
  const defaults = Object.entries(declared).filter(([, option]) => option.default !== undefined);
  return { ...Object.fromEntries(defaults.map(([name, option]) => [name, option.default])), ...item.options };
}

export function slotContext(snapshot: RenderSnapshot, slot: SlotInfo, item: ItemSnapshot): SlotContext {
  const context = renderContext(snapshot);
  const options = withDefaults(slot.options, item);
  return {
    ...context,
    item,
    options,
    diagnostics: [],
    format: (formats) => context.helpers.slotTextFormat({ ...item, options }, formats),
  };
}
