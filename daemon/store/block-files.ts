import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import type { Access, StackEntry } from "./entries.ts";
import { checkFileSize, decodeText, readBytes, writeAtomically } from "./files.ts";
import type { Library } from "./library.ts";
import type { Revisions } from "./revisions.ts";
import { revisionOf, type StackVersion } from "./stack-version.ts";
import { bodyOf, requireWithin } from "./text-files.ts";
import { namedFiles, pathOfFile, type Whole } from "./whole.ts";

const OWNER = { trusted: true };
const MARKUP = /\{[{%]|<(?:user|bot|char|group)/i;

export interface BlockFile {
  /** Absolute. */
  path: string;
  /** All of it, front matter included. Both are absent if there is no such file. */
  text?: string;
  revision?: string;
  readOnly: boolean;
}

/** A stack file's value, with each block holding the text of its file. */
export function withFilesInlined(version: StackVersion, { texts }: Whole): Record<string, unknown> {
  const value = structuredClone(version.document?.value) as { items: Record<string, unknown>[] };
  for (const {
    file,
    path: [root, index],
  } of namedFiles(version)) {
    const [item, text] = [root === "items" ? value.items[Number(index)] : undefined, texts[file]];
    if (item && text !== undefined)
      Object.assign(item, { file: undefined, content: bodyOf(text).body, template: item.template ?? false });
  }
  return value;
}

/** Reads and writes the files that blocks keep their text in. Each name is as the stack's file has it. */
export class BlockFiles {
  constructor(
    private readonly library: Library,
    private readonly revisions: Revisions,
  ) {}

  read(selector: string, name: string, access: Access): BlockFile {
    const entry = this.library.get(selector, access);
    const path = this.pathOf(entry, name);
    const text = existsSync(path) ? decodeText(readBytes(path)) : undefined;
    return {
      path,
      text,
      revision: text === undefined ? undefined : revisionOf(text),
      readOnly: entry.scope === "package",
    };
  }

  /** Replaces `revision`, or creates the file if there is none. A byte order mark and CRLF line ends stay. */
  save(selector: string, name: string, text: string, revision?: string): BlockFile {
    const now = this.read(selector, name, OWNER);
    const entry = this.library.get(selector, OWNER);
    if (now.revision !== revision) {
      const what = !revision ? "already exists" : `was ${now.revision ? "changed" : "deleted"} since you read it`;
      throw new ForgeError("CONFLICT", `${basename(now.path)} ${what}. Read it again.`);
    }
    if (now.text !== undefined && entry.resolution.whole?.texts[now.path] === undefined)
      throw new ForgeError("BAD_REQUEST", `The saved stack does not name ${basename(now.path)}. Save the stack first.`);
    const mark = now.text !== undefined && readFileSync(now.path, "utf8").startsWith("\uFEFF") ? "\uFEFF" : "";
    const isCrlf = now.text?.includes("\r\n") && !text.includes("\r");
    this.write(entry, now.path, mark + (isCrlf ? text.replaceAll("\n", "\r\n") : text));
    return this.read(selector, name, OWNER);
  }

  /** Writes a block's text to a new file, and returns the fields that take the place of its `content`. */
  create(selector: string, itemId: string, content: string, name?: string): { file: string; template?: true } {
    const entry = this.library.get(selector, OWNER);
    const stem = `${entry.id}-${itemId}`.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 100);
    let file = name ?? `${stem}.md`;
    for (let count = 2; !name && existsSync(join(entry.folder.dir, file)); count++) file = `${stem}-${count}.md`;
    if (/\.json$/i.test(file)) throw new ForgeError("BAD_REQUEST", "A .json file would be read as a stack. Use .md.");
    // Text that opens with a rule line would be taken for front matter.
    const lead = bodyOf(content).lead.trim() ? "---\n---\n" : "";
    this.save(selector, file, `${lead}${content}\n`);
    return { file, ...(MARKUP.test(content) && { template: true }) };
  }

  /** Puts a stack's own files back as a version had them. It overwrites only files of which a copy is kept. */
  restore({ parts, texts }: Whole, entry: StackEntry, keptNow: Whole["texts"] = {}): void {
    const own = parts.at(-1)?.version;
    for (const { file } of own ? namedFiles(own) : []) {
      const text = texts[file];
      const mayWrite = existsSync(file) ? file in keptNow && keptNow[file] !== text : true;
      if (text !== undefined && mayWrite) this.write(entry, this.pathOf(entry, file), text);
    }
  }

  private pathOf({ version, folder }: StackEntry, name: string): string {
    const path = pathOfFile(version, name);
    requireWithin(this.library.rootsOf(folder), path);
    return path;
  }

  private write(entry: StackEntry, path: string, text: string): void {
    if (entry.scope === "package") throw new ForgeError("FORBIDDEN", "A package's files are read-only.");
    checkFileSize(Buffer.byteLength(text));
    this.revisions.record(`${entry.scope}:${entry.id}`, entry);
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, text);
    this.library.invalidate(path);
    this.library.refresh();
  }
}
