import { countLevel, type Diagnostic } from "../../shared/diagnostics.ts";
import type { Scope } from "../../shared/selector.ts";
import { loadErrors, type StackEntry } from "./library.ts";

export interface StackSummary {
  id: string;
  /** Names this stack and no other. */
  selector: string;
  scope: Scope;
  /** In `.pi/prompt-stacks`. */
  legacy: boolean;
  file: string;
  revision: string;
  name?: string;
  description?: string;
  /** The selectors in its `extends`, as written. */
  extends?: string[];
  /** It has no load errors, so it can be saved and previewed. */
  loadable: boolean;
  errors: number;
  warnings: number;
}

/** Adds what only the other files of the library show to be wrong with a stack. */
export function withClash({ clash, rivalry }: StackEntry, diagnostics: Diagnostic[]): Diagnostic[] {
  return [clash ?? [], rivalry ?? [], diagnostics].flat();
}

export function summarize(entry: StackEntry, found = entry.resolution.diagnostics): StackSummary {
  const { id, selector, scope, legacy, version } = entry;
  const diagnostics = withClash(entry, found);
  return {
    id,
    selector,
    scope,
    legacy,
    file: version.file,
    revision: version.revision,
    name: version.shape?.name,
    description: version.shape?.description,
    extends: version.parents.length ? version.parents : undefined,
    loadable: loadErrors(entry).length === 0,
    errors: countLevel(diagnostics, "error"),
    warnings: countLevel(diagnostics, "warning"),
  };
}
