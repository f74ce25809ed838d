import type { Diagnostic } from "./diagnostics.ts";
import type { MacroInfo, SlotInfo } from "./module-api.ts";
import { quote } from "./text.ts";

export const BUILT_IN = "built-in";

export interface Registrations {
  macros: MacroInfo[];
  slots: SlotInfo[];
}

/** What modules add for one caller, and how loading them went. */
export interface ModuleReport extends Registrations {
  files: { file: string; loaded: boolean }[];
  diagnostics: Diagnostic[];
}

/** Refuses a definition from untyped code before it is registered. */
export function checkDefinition(definition: { name?: unknown; render?: unknown }): void {
  if (typeof definition.name !== "string" || !/^[A-Za-z][\w.-]*$/.test(definition.name)) {
    throw new Error(`${quote(definition.name)} is not a valid name. Use a letter, then letters, digits, _, . or -.`);
  }
  if (typeof definition.render !== "function") throw new Error(`"${definition.name}" needs a render function.`);
}

/** A definition without its code, fit to cross a thread or a socket. */
export function describe<Info extends MacroInfo & SlotInfo>(definition: Info): MacroInfo & SlotInfo {
  const { name, description, source, args, options, dependencies } = definition;
  return JSON.parse(JSON.stringify({ name, description, source, args, options, dependencies })) as Info;
}
