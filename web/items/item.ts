import { ownValue } from "../../shared/json.ts";
import type { Role, StackFile } from "../../shared/stack-schema.ts";
import type { Syntax } from "../code/macro-spans.ts";

export type ItemFile = StackFile["items"][number];

export const ROLES: Role[] = ["system", "user", "assistant", "custom"];
export const SENT_AS = [...ROLES, "history", "none"] as const;

/** Early files leave `kind` out. */
export function isSlot({ kind, slot }: ItemFile): boolean {
  return kind ? kind === "slot" : slot !== undefined;
}

export function isHistory(item: ItemFile): boolean {
  return isSlot(item) && item.slot === "chat-history";
}

export function isPiSection(item: ItemFile): boolean {
  return isSlot(item) && item.slot === "pi-section";
}

/** The role under which an item is sent, if it is sent at all. */
export function roleOf(item: ItemFile): (typeof SENT_AS)[number] {
  return isHistory(item) ? "history" : (ROLES.find((role) => role === item.role) ?? "none");
}

/** Items' names by id, for those that have one. Early files have numbers for ids. */
export function namesOf(items: Record<string, unknown>[] = []): Map<string, string> {
  return new Map(items.flatMap(({ id, name }) => (typeof name === "string" && name ? [[String(id), name]] : [])));
}

export function syntaxOf(stack: StackFile | undefined): Syntax {
  if (ownValue(stack, "syntax") === "sillytavern") return "sillytavern";
  return stack?.schemaVersion === 2 ? "templates" : "macros";
}

/** A block's content that prints `text` as it is. */
export function asLiteral(text: string, syntax: Syntax): string {
  if (syntax === "sillytavern") return text.replaceAll("{{", "\\{\\{");
  return text.replace(/\{+[{%]/g, "{% raw %}$&{% endraw %}");
}
