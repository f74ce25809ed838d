import type { BuiltInSlot } from "../../../shared/slot-options.ts";
import type { TurnState } from "../turn-state.ts";

export interface BuiltIn {
  name: BuiltInSlot;
  description: string;
  /** `options` has the defaults applied. */
  text?: (options: Record<string, unknown>, state: TurnState) => string;
}

export function lines(...parts: (string | string[])[]): string {
  return parts.flat().join("\n");
}

/** One of Pi's sections, without the tags that Pi wraps it in. */
export function sectionBody({ facts }: TurnState, name: string): string | undefined {
  const text = facts.sections.find((section) => section.name === name)?.text;
  return text?.replace(`<${name}>\n`, "").replace(/\n<\/[\w-]+>$/, "");
}
