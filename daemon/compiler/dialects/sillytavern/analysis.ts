import { type Expression, type Node, visitExpressions } from "../../template/ast.ts";
import { findMacro } from "./macros.ts";
import { settingValue } from "./settings.ts";

/** A shorthand's name is its variable, as in `.mood`, and its first raw argument is its operator. */
export function isShorthand(name: string): boolean {
  return name.startsWith(".") || name.startsWith("$");
}

/** An `if` has three arguments: its condition and both branches. `#if` keeps the branches' white space. */
export function isIf(name: string): boolean {
  return name === "if" || name === "#if";
}

/** Not SillyTavern's, so at best a module's macro or a variable of the stack. */
export function isForeign(name: string): boolean {
  return !isShorthand(name) && !isIf(name) && !findMacro(name) && settingValue(name) === undefined;
}

function writes({ name, rawArgs: [operator = ""] }: Expression): boolean {
  return isShorthand(name) ? /^(?:=|[-+].|...)$/.test(operator) : (findMacro(name)?.writes ?? false);
}

export function writesVariables(nodes: Node[]): boolean {
  let found = false;
  visitExpressions(nodes, (expression) => (found ||= writes(expression)));
  return found;
}

/** Whether the text prints something whatever its variables hold. */
export function alwaysPrints(nodes: Node[]): boolean {
  return nodes.some((node) => node.type === "text" && node.text.trim() !== "");
}

/** False for a text of nothing but white space, comments, trims and assignments. */
export function mayPrint(nodes: Node[]): boolean {
  const isSilent = ({ name, args, rawArgs: [operator = ""] }: Expression): boolean =>
    isShorthand(name) ? /^[-+]?=$/.test(operator) : name === "trim" ? !args.length : Boolean(findMacro(name)?.silent);
  return alwaysPrints(nodes) || nodes.some((node) => node.type === "expression" && !isSilent(node));
}
