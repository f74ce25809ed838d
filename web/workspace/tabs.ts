import type { Diagnostic } from "../../shared/diagnostics.ts";
import type { Tab } from "../shell/navigation.ts";

const TAB_OF_KEY = new Map<string | undefined, Tab | "details">([
  ["items", "items"],
  ["variables", "values"],
  ["parameters", "values"],
  ["context", "context"],
  ["defaults", "context"],
  ["lore", "lore"],
  ["model", "model"],
  ["thinkingLevel", "model"],
  ["sampling", "model"],
  ["compaction", "model"],
  ["regex", "regex"],
  ["tools", "policy"],
  ["skills", "policy"],
  ["secrets", "secrets"],
  ["extends", "details"],
  ["mode", "details"],
  ["autoActivate", "details"],
]);

/** Where a problem is mended. No form shows a key that is misspelt or ignored. */
export function homeOf({ path, code, line }: Diagnostic): Tab | "details" | undefined {
  const form =
    code === "unknown-key" || code === "wrong-schema-field" ? undefined : TAB_OF_KEY.get(path?.split(/[.[]/)[0]);
  return form ?? (line === undefined ? undefined : "json");
}

/** The offset in `text` of a line and a column, both counted from 1. */
export function offsetOf(text: string, { line = 1, column = 1 }: Diagnostic): number {
  let start = 0;
  for (let passed = 1; passed < line; passed++) start = text.indexOf("\n", start) + 1 || text.length;
  return start + column - 1;
}
