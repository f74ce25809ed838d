import { checkDefinition, describe, type Registrations } from "../shared/catalog.ts";
import type { MacroDefinition, SlotDefinition } from "../shared/module-api.ts";
import type { PackageRender, PiCalls } from "../shared/pi-protocol.ts";
import { macroContext, slotContext } from "../shared/render-context.ts";

/**
 * Each Pi package has its own copy of this module, so they meet on globalThis. The names and shapes are those of the
 * in-process pi-forge, which packages may still depend on.
 */
const shared = globalThis as {
  __piForgeMacroRegistry?: { macros: Map<string, MacroDefinition> };
  __piForgeSlotRegistry?: { slots: Map<string, SlotDefinition>; supportedSlots: Set<string> };
};
const { macros } = (shared.__piForgeMacroRegistry ??= { macros: new Map<string, MacroDefinition>() });
const { slots } = (shared.__piForgeSlotRegistry ??= {
  slots: new Map<string, SlotDefinition>(),
  supportedSlots: new Set<string>(),
});

/** Pi runs a package's factory again for each session, so a name that is taken is replaced. */
function register<Definition extends MacroDefinition | SlotDefinition>(
  registry: Map<string, Definition>,
  definition: Definition,
): () => void {
  checkDefinition(definition);
  registry.set(definition.name, definition);
  return () => void (registry.get(definition.name) === definition && registry.delete(definition.name));
}

/** Adds a macro that is rendered in this Pi. Returns a function that removes it. */
export function registerMacro(definition: MacroDefinition): () => void {
  return register(macros, definition);
}

/** Adds a slot that is rendered in this Pi. Returns a function that removes it. */
export function registerSlot(definition: SlotDefinition): () => void {
  return register(slots, definition);
}

export function packageRegistrations(): Registrations {
  return { macros: [...macros.values()].map(describe), slots: [...slots.values()].map(describe) };
}

export async function renderForDaemon({ snapshot, name, call }: PackageRender): Promise<ReturnType<PiCalls["render"]>> {
  const { variables } = snapshot.runtime;
  if (call.kind === "macro") {
    const context = macroContext(snapshot, name, call.rawArgs, (index) => call.args[index] ?? "");
    return { value: await macros.get(name)?.render(context), variables };
  }
  const slot = slots.get(name);
  const context = slotContext(snapshot, slot ?? { name }, call.item);
  return { value: await slot?.render(context), variables, diagnostics: context.diagnostics };
}
