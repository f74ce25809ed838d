import { BUILT_IN } from "../../shared/catalog.ts";
import type { MacroInfo } from "../../shared/module-api.ts";
import type { Macro, Registry, Slot } from "./turn-state.ts";
import { BUILT_IN_SLOTS } from "./slots/index.ts";
import { BUILT_IN_MACROS } from "./template/macros.ts";

function byName<Entry extends MacroInfo>(builtIns: Entry[], added: Entry[]): Map<string, Entry> {
  const entries = new Map<string, Entry>(builtIns.map((entry) => [entry.name, { ...entry, source: BUILT_IN }]));
  for (const entry of added) if (!entries.has(entry.name)) entries.set(entry.name, entry);
  return entries;
}

/** The built-ins and then the given entries. The first to take a name keeps it. */
export function createRegistry(macros: Macro[] = [], slots: Slot[] = []): Registry {
  return { macros: byName(BUILT_IN_MACROS, macros), slots: byName(BUILT_IN_SLOTS, slots) };
}
