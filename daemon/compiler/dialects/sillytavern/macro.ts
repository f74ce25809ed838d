import type { MacroInfo } from "../../../../shared/module-api.ts";
import type { Stack } from "../../../../shared/stack-schema.ts";
import type { TurnState } from "../../turn-state.ts";
import type { Expression } from "../../template/ast.ts";

/** A macro whose arguments are all evaluated, left to right, before it runs. */
export interface TavernMacro extends Pick<MacroInfo, "name" | "description" | "args"> {
  aliases?: string[];
  /** Its value differs from turn to turn. */
  volatile?: boolean;
  writes?: boolean;
  /** It never prints anything. */
  silent?: boolean;
  /** The stack variable whose expanded text it gets in place of arguments. */
  field?: string;
  /** The text that these arguments ask for, in place of the field's. */
  variant?(args: string[], stack: Stack): string | undefined;
  /** Undefined if an argument is not usable. */
  expand(args: string[], state: TurnState, expression: Expression): string | undefined;
}

/** `name` is required, `name?` is optional and `name...` is a list. */
export function takes(...names: string[]): NonNullable<MacroInfo["args"]> {
  return names.map((name) => ({
    name: name.replace(/\W+$/, ""),
    required: /\w$/.test(name),
    variadic: name.endsWith("..."),
  }));
}

export function accepts({ args = [] }: MacroInfo, count: number): boolean {
  return count >= args.filter((arg) => arg.required).length && (count <= args.length || isList({ args }));
}

export function isList({ args = [] }: Pick<MacroInfo, "args">): boolean {
  return args.some((arg) => arg.variadic);
}
