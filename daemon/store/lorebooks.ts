import { basename, dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { type JsonPath, ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { type LoreEntry, lorebookSchema } from "../../shared/lorebook.ts";
import { JsonDocument } from "./json-document.ts";
import type { StackVersion } from "./stack-version.ts";

/** Beside the stack's folder. Stacks in the old `.pi/prompt-stacks` share the books of `.pi/forge`. */
export function bookFile(stackFile: string, name: string): string {
  const home = dirname(dirname(stackFile));
  return join(home, basename(home) === ".pi" ? "forge" : "", "lorebooks", `${name}.json`);
}

/** The books that a stack's own file names, and where it does. */
export function namedBooks(version: StackVersion): { name: string; file: string; path: JsonPath }[] {
  const names = ownValue(version.field("lore"), "books");
  return (Array.isArray(names) ? names : []).flatMap((name: unknown, index) =>
    typeof name === "string" ? { name, file: bookFile(version.file, name), path: ["lore", "books", index] } : [],
  );
}

// Each key press in a stack's draft resolves it again.
const parsed = new LRUCache<string, LoreEntry[]>({
  maxSize: LIMITS.fileBytes,
  sizeCalculation: (_entries, text) => text.length,
});

/** A book's entries, or its first fault. */
export function parseBook(text: string, file: string): LoreEntry[] | Diagnostic {
  const known = parsed.get(text);
  if (known) return known;
  const document = new JsonDocument(text, file);
  if (document.error) return document.error;
  const { data, error } = lorebookSchema.safeParse(document.value);
  const [issue] = error?.issues ?? [];
  if (!data) {
    const message = `${issue?.message} Correct it, or import the book again.`;
    return document.locate({ level: "error", code: "invalid-value", message, path: (issue?.path ?? []) as JsonPath });
  }
  parsed.set(text, data);
  return data;
}
