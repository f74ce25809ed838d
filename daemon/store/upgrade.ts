import type { Diagnostic } from "../../shared/diagnostics.ts";
import { rewriteJsonc } from "../../shared/jsonc-edit.ts";
import type { MacroInfo } from "../../shared/module-api.ts";
import { upgradeBlocks } from "../compiler/upgrade.ts";
import { withSchema1Defaults } from "./shape.ts";
import type { StackVersion } from "./stack-version.ts";

/** A stack's text in schema 2, or what stands in the way. */
export function upgradeText(version: StackVersion, macros: MacroInfo[]): { text: string; obstacles: Diagnostic[] } {
  const stack = version.require();
  const text = version.document?.text ?? "";
  if (stack.schemaVersion === 2) return { text, obstacles: [] };
  const { contents, obstacles } = upgradeBlocks(stack, macros);
  if (obstacles.length) return { text, obstacles: version.locate(obstacles) };
  const { variables, ...file } = withSchema1Defaults(version.document?.value as Record<string, unknown>, version.stem);
  const items = (file.items as object[]).map((item, index) =>
    contents.has(index) ? { ...item, content: contents.get(index) } : item,
  );
  const renamed = variables ? version.document?.withKeyRenamed("variables", "parameters") : text;
  return {
    text: rewriteJsonc(renamed ?? text, { ...file, schemaVersion: 2, parameters: variables, items }),
    obstacles: [],
  };
}
