import { isRecord } from "../../../../shared/json.ts";
import { toMacroText } from "../../../../shared/render-helpers.ts";
import type { TurnState } from "../../turn-state.ts";
import type { Work } from "../../work.ts";
import { isCharacterField } from "./character.ts";
import { takes, type TavernMacro } from "./macro.ts";

export const SHORTHAND_NAME = String.raw`[.$][A-Za-z](?:[\w-]*\w)?`;
export const SHORTHAND_OPERATOR = String.raw`\+\+|--|\|\|=?|\?\?=?|[-+=!]=|[<>]=?|=`;

export function isFalse(text: string): boolean {
  return text === "" || /^(?:0|false|off)$/i.test(text.trim());
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function normalized(text: string): string {
  return text.trim() === "" || Number.isNaN(Number(text)) ? text : String(Number(text));
}

/** A session variable, with SillyTavern's loose idea of numbers. A global one has a `$` before its name. */
export class Variable {
  constructor(
    private readonly state: TurnState,
    private readonly name: string,
  ) {}

  static fromShorthand(state: TurnState, shorthand: string): Variable {
    return new Variable(state, shorthand.replace(/^\./, ""));
  }

  exists(): boolean {
    return this.stored() !== undefined;
  }

  get(): string {
    return normalized(toMacroText(this.stored() ?? ""));
  }

  /** A member of the JSON object or array that it holds. Text that is no JSON comes back whole. */
  getMember(key: string): string {
    const whole = parseJson(this.get());
    if (whole === undefined) return this.get();
    const member = Object.getOwnPropertyDescriptor(whole ?? {}, normalized(key))?.value as unknown;
    return normalized(typeof member === "string" ? member : (JSON.stringify(member) ?? ""));
  }

  /** An unset variable becomes an array if the key is a number, or else an object. Other text stays as it is. */
  setMember(key: string, value: string): void {
    const index = Number(key);
    const empty = Number.isNaN(index) ? {} : [];
    const whole = this.exists() ? parseJson(this.get()) : empty;
    if (isRecord(whole)) this.set(JSON.stringify({ ...whole, [normalized(key)]: value }));
    if (!Array.isArray(whole) || Number.isNaN(index)) return;
    this.state.checkSize(index * "null,".length);
    this.set(JSON.stringify(Object.assign(whole, { [index]: value })));
  }

  set(value: string): string {
    this.state.setVariable("session", this.name, value);
    return value;
  }

  add(value: string): string {
    const current = this.get();
    const list = /^\s*\[/.test(current) && parseJson(current);
    if (Array.isArray(list)) return this.set(JSON.stringify([...(list as unknown[]), value]));
    const sum = Number(current) + Number(value);
    // To SillyTavern, zero and unset are the same, so text replaces a zero.
    return this.set(Number.isNaN(sum) ? (current === "0" ? "" : current) + value : String(sum));
  }

  delete(): void {
    this.state.variables.clear("session", this.name);
  }

  /** `{{.name operator operand}}`. A fallback is evaluated only if it is needed. */
  *operate(operator: string, operand: () => Work<string>): Work<string> {
    if (operator === "") return this.get();
    if (operator === "++" || operator === "--") return this.add(operator === "++" ? "1" : "-1");
    if (/^[|?]/.test(operator)) {
      if (operator.startsWith("?") ? this.exists() : !isFalse(this.get())) return this.get();
      return operator.endsWith("=") ? this.set(yield* operand()) : yield* operand();
    }
    const value = yield* operand();
    if (operator === "=") this.set(value);
    else if (operator === "+=") this.add(value);
    else if (operator !== "-=") return String(compare(this.get(), operator, value));
    else if (!Number.isNaN(Number(value))) this.add(String(-Number(value)));
    return "";
  }

  /** The stack's own variables are starting values. The character's fields are among them, but are no variables. */
  private stored(): unknown {
    return this.state.variables.get(this.name, isCharacterField(this.name) ? "session" : undefined);
  }
}

function compare(left: string, operator: string, right: string): boolean {
  if (operator === "==" || operator === "!=") return (left === right) === (operator === "==");
  const difference = Number(left) - Number(right);
  return (operator.startsWith(">") ? difference > 0 : difference < 0) || (operator.endsWith("=") && difference === 0);
}

export function variableMacros(kind: "" | "global"): TavernMacro[] {
  const noun = kind ? "a global variable" : "a variable";
  const define = (
    verb: string,
    description: string,
    act: (variable: Variable, first: string, second: string) => string | void,
    traits: Partial<TavernMacro> = {},
  ): TavernMacro => ({
    name: `${verb}${kind}var`,
    description,
    args: takes("name"),
    ...traits,
    expand([name = "", first = "", second = ""], state) {
      if (!name && traits.writes) return undefined;
      const printed = act(new Variable(state, kind ? `$${name}` : name), first, second);
      return traits.silent ? "" : (printed ?? "");
    },
  });
  const assigns = { args: takes("name", "value"), writes: true, silent: true };
  const counts = { writes: true, volatile: true };
  const keyed = (verb: string): Partial<TavernMacro> => ({
    name: `${verb}${kind}varkey`,
    aliases: [`${verb}${kind}varindex`],
  });
  return [
    define("get", `Reads ${noun}.`, (variable) => variable.get()),
    define("set", `Sets ${noun} for the session.`, (variable, value) => variable.set(value), assigns),
    define("get", `Reads a key or an index of ${noun}.`, (variable, key) => variable.getMember(key), {
      ...keyed("get"),
      args: takes("name", "key"),
    }),
    define("set", `Sets a key or an index of ${noun}.`, (variable, key, value) => variable.setMember(key, value), {
      ...keyed("set"),
      ...assigns,
      args: takes("name", "key", "value"),
    }),
    define("add", `Adds a number, or appends text, to ${noun}.`, (variable, value) => variable.add(value), assigns),
    define("inc", `Adds 1 to ${noun} and prints it.`, (variable) => variable.add("1"), counts),
    define("dec", `Takes 1 from ${noun} and prints it.`, (variable) => variable.add("-1"), counts),
    define("has", `Whether ${noun} is set.`, (variable) => String(variable.exists()), {
      aliases: [`${kind}varexists`],
    }),
    define("delete", `Unsets ${noun}.`, (variable) => variable.delete(), {
      aliases: [`flush${kind}var`],
      writes: true,
      silent: true,
    }),
  ];
}
