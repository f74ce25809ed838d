import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { bodyOf, inlined } from "../../shared/block-file.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { mayHoldMacros } from "../../shared/text.ts";
import { OWNER, type StackEntry } from "./entries.ts";
import { checkFileSize, decodeText, readBytes, writeAtomically } from "./files.ts";
import type { Library, Placed } from "./library.ts";
import type { Revisions } from "./revisions.ts";
import { revisionOf, type StackVersion } from "./stack-version.ts";
import { requireWithin } from "./text-files.ts";
import { namedFiles, pathOfFile, type Whole } from "./whole.ts";

export interface BlockFile {
  name: string;
  /** Absolute. */
  path: string;
  /** All of it, front matter included. Both are absent if there is no such file. */
  text?: string;
  revision?: string;
  /** Why it cannot be read. */
  fault?: string;
}

interface FileEdit {
  path: string;
  text: string;
  /** The one that it replaces. Absent for a new file. */
  revision?: string;
}

function requireNoStackName(path: string): void {
  if (/\.json$/i.test(path)) throw new ForgeError("BAD_REQUEST", "A .json file would be read as a stack. Use .md.");
}

/** A stack file's value, with each block holding the text of its file. */
export function withFilesInlined(version: StackVersion, { texts }: Whole): Record<string, unknown> {
  const value = structuredClone(version.value) as { items: Record<string, unknown>[] };
  for (const {
    file,
    path: [root, index],
  } of namedFiles(version)) {
    const [item, text] = [root === "items" ? value.items[Number(index)] : undefined, texts[file]];
    if (item && text !== undefined) Object.assign(item, inlined(item, text));
  }
  return value;
}

/** Reads and writes the files that blocks keep their text in. Each name is as the stack's file has it. */
export class BlockFiles {
  constructor(
    private readonly library: Library,
    private readonly revisions: Revisions,
  ) {}

  read(stack: Placed, name: string): BlockFile {
    const path = pathOfFile(stack.version, name);
    try {
      const text = existsSync(this.pathOf(stack, name)) ? decodeText(readBytes(path)) : undefined;
      return { name, path, text, revision: text === undefined ? undefined : revisionOf(text) };
    } catch (error) {
      return { name, path, fault: errorText(error) };
    }
  }

  /**
   * Writes all of the edits, or with a conflict none. A byte order mark and CRLF line ends stay. Only the files that
   * `draft` or the saved stack names are written.
   */
  save(draft: Placed, edits: FileEdit[]): void {
    const saved = this.library.find(draft.selector, OWNER);
    const named = [draft, ...(saved ? [saved] : [])].flatMap(({ version }) => namedFiles(version));
    const wanted = edits.filter(({ path }) => named.some(({ file }) => file === path));
    const writes = wanted.map(({ path, text, revision }) => {
      const now = this.read(draft, path);
      if (now.fault) throw new ForgeError("UNPROCESSABLE_CONTENT", `${basename(path)}: ${now.fault}`);
      if (now.revision !== revision) {
        const what = !revision ? "already exists" : `was ${now.revision ? "changed" : "deleted"} since you read it`;
        throw new ForgeError("CONFLICT", `${basename(path)} ${what}. Read it again.`);
      }
      if (!revision) requireNoStackName(path);
      checkFileSize(Buffer.byteLength(text));
      const mark = now.text !== undefined && readFileSync(path, "utf8").startsWith("\uFEFF") ? "\uFEFF" : "";
      const isCrlf = now.text?.includes("\r\n") && !text.includes("\r");
      return { path, text: mark + (isCrlf ? text.replaceAll("\n", "\r\n") : text) };
    });
    if (saved && writes.length) this.revisions.record(`${saved.scope}:${saved.id}`, saved);
    for (const { path, text } of writes) this.write(draft, path, text);
  }

  /** The new file that would say what `content` says, and whether its block needs `template`. Nothing is written. */
  propose(stack: Placed, name: string, content: string): { path: string; text: string; template: boolean } {
    const path = this.pathOf(stack, name);
    requireNoStackName(path);
    if (existsSync(path)) throw new ForgeError("CONFLICT", `${basename(path)} already exists. Choose another name.`);
    // Text that opens with a rule line would be taken for front matter.
    const lead = bodyOf(content).lead.trim() ? "---\n---\n" : "";
    return { path, text: `${lead}${content}\n`, template: mayHoldMacros(content) };
  }

  /** Puts a stack's own files back as a version had them. It overwrites only files of which a copy is kept. */
  restore({ parts, texts }: Whole, entry: StackEntry, keptNow: Whole["texts"] = {}): void {
    const own = parts.at(-1)?.version;
    this.revisions.record(`${entry.scope}:${entry.id}`, entry);
    for (const { file } of own ? namedFiles(own) : []) {
      const text = texts[file];
      const mayWrite = existsSync(file) ? file in keptNow && keptNow[file] !== text : true;
      if (text !== undefined && mayWrite) this.write(entry, this.pathOf(entry, file), text);
    }
    this.library.refresh();
  }

  private pathOf({ version, folder }: Placed, name: string): string {
    const path = pathOfFile(version, name);
    requireWithin(this.library.rootsOf(folder), path);
    return path;
  }

  private write({ folder }: Placed, path: string, text: string): void {
    if (folder.scope === "package") throw new ForgeError("FORBIDDEN", "A package's files are read-only.");
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, text);
    this.library.invalidate(path);
  }
}
