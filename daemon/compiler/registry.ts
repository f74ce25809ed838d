import { BUILT_IN } from "../../shared/catalog.ts";
import type { MacroInfo, SlotInfo } from "../../shared/module-api.ts";
import type { Item } from "../../shared/stack-schema.ts";
import type { Scope } from "./scope.ts";
import { BUILT_IN_SLOTS } from "./slots/index.ts";
import { BUILT_IN_MACROS } from "./template/macros.ts";
import type { Work } from "./work.ts";

export interface MacroCall {
  rawArgs: string[];
  /** Arguments are expanded on demand, so that a branch not taken has no effects. */
  arg(index: number): Work<string>;
}

export interface Macro extends MacroInfo {
  expand(call: MacroCall, scope: Scope): string | Work<unknown>;
}

export interface Slot extends SlotInfo {
  /** Absent for the slots that the layout fills anew at each request. */
  render?(item: Item, scope: Scope): string | Work<unknown>;
}

export interface Registry {
  macros: Map<string, Macro>;
  slots: Map<string, Slot>;
}

function byName<Entry extends MacroInfo>(builtIns: Entry[], added: Entry[]): Map<string, Entry> {
  const entries = new Map<string, Entry>(builtIns.map((entry) => [entry.name, { ...entry, source: BUILT_IN }]));
  for (const entry of added) if (!entries.has(entry.name)) entries.set(entry.name, entry);
  return entries;
}

/** The built-ins and then the given entries. The first to take a name keeps it. */
export function createRegistry(macros: Macro[] = [], slots: Slot[] = []): Registry {
  return { macros: byName(BUILT_IN_MACROS, macros), slots: byName(BUILT_IN_SLOTS, slots) };
}
