import { join } from "node:path";
import { checkContent } from "../../daemon/compiler/lint/content.ts";
import { createRegistry } from "../../daemon/compiler/registry.ts";
import { StackVersion } from "../../daemon/store/stack-version.ts";
import type { Diagnostic } from "../../shared/diagnostics.ts";

export { block, history } from "../../e2e/support/stacks.ts";

export const ROOT = join(import.meta.dirname, "../..");

export function slot(name: string, options: object = {}, role = "system") {
  return { kind: "slot", id: name, role, slot: name, options };
}

export function rule(pattern: string, replace: string, more: object = {}) {
  return { id: pattern, stage: "history", pattern, flags: "g", replace, ...more };
}

/** Loads a file's text, or a stack that may leave out its id and items. */
export function load(source: string | object): StackVersion {
  const text = typeof source === "string" ? source : JSON.stringify({ id: "test", items: [], ...source });
  return StackVersion.fromText(text, "test.json");
}

/** All that validation says about a stack. */
export function validate(source: string | object, registry = createRegistry()): Diagnostic[] {
  const version = load(source);
  const registered = { macros: [...registry.macros.values()], slots: [...registry.slots.values()] };
  return [...version.diagnostics, ...version.locate(version.shape ? checkContent(version.shape, registered) : [])];
}

/** Diagnostics as `level code path`. */
export function brief(diagnostics: Diagnostic[]): string[] {
  return diagnostics.map(({ level, code, path }) => [level, code, path].filter(Boolean).join(" "));
}
