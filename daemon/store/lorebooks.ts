import { basename, dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { type Diagnostic, formatDiagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { type JsonPath, ownValue } from "../../shared/json.ts";
import { parseJsonc, rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { LIMITS } from "../../shared/limits.ts";
import { type LoreEntry, lorebookSchema, NEW_ENTRY } from "../../shared/lorebook.ts";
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
    typeof name === "string" ? { name, file: bookFile(version.place, name), path: ["lore", "books", index] } : [],
  );
}

/** The books' files by name. Of two stack files that name a book, the later says where it is. */
export function booksOf(parts: { version: StackVersion }[]): Map<string, string> {
  return new Map(parts.flatMap(({ version }) => namedBooks(version)).map(({ name, file }) => [name, file]));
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

type Fields = Record<string, unknown>;

/** Sets single fields, so that all else in the file stays as it is, even what has changed there meanwhile. */
export function withChanges(
  text: string,
  file: string,
  changes: Record<string, Fields | null>,
  added: Fields[],
): { text: string; uids: string[] } {
  const book = parseJsonc(text) as { entries: Record<string, Fields> };
  const entries = new Map(Object.entries(book.entries));
  let next = [...entries.keys()].reduce((most, uid) => Math.max(most, Number(uid) + 1 || 0), 0);
  for (const [uid, fields] of Object.entries(changes)) {
    if (!fields) entries.delete(uid);
    else if (entries.has(uid)) entries.set(uid, { ...entries.get(uid), ...fields });
    else
      throw new ForgeError(
        "CONFLICT",
        `Entry ${uid} is no longer in ${basename(file)}. Duplicate it to keep your version, and delete the original.`,
      );
  }
  const uids = added.map((fields) => {
    entries.set(String(next), { ...NEW_ENTRY, ...fields, uid: next });
    return String(next++);
  });
  const edited = rewriteJsonc(text, { ...book, entries: Object.fromEntries(entries) });
  const result = parseBook(edited, file);
  if (!Array.isArray(result)) throw new ForgeError("BAD_REQUEST", formatDiagnostic(result), [result]);
  return { text: edited, uids };
}
