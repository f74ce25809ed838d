import { basename, join } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { parseSelector, type Scope } from "../../shared/selector.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { quote } from "../../shared/text.ts";
import { listStackFolder } from "../lifecycle/folders.ts";
import { log } from "../lifecycle/log.ts";
import type { Paths, StackFolder } from "../lifecycle/paths.ts";
import { stampOf } from "./files.ts";
import type { Revisions } from "./revisions.ts";
import { StackVersion } from "./stack-version.ts";

export interface Access {
  /** An untrusted caller sees global stacks only. */
  trusted: boolean;
}

export interface StackEntry {
  id: string;
  selector: string;
  scope: Scope;
  legacy: boolean;
  version: StackVersion;
  /** Set if another file of the scope has the same id, which keeps both from loading. */
  clash?: Diagnostic;
}

interface ReadFile {
  stamp: string;
  id: string;
  folder: StackFolder;
  version: StackVersion;
}

export function loadErrors(entry: StackEntry): Diagnostic[] {
  return [...(entry.clash ? [entry.clash] : []), ...entry.version.diagnostics.filter(({ level }) => level === "error")];
}

/** The stack files on disk. Every lookup checks their metadata first, since change events can be late or lost. */
export class Library {
  private files = new Map<string, ReadFile>();
  private entries: StackEntry[] = [];

  constructor(
    private readonly paths: Paths,
    private readonly revisions: Revisions,
    private readonly onChange: () => void,
  ) {}

  /** Project stacks first. */
  list({ trusted }: Access): StackEntry[] {
    this.refresh();
    return trusted ? this.entries : this.entries.filter((entry) => entry.scope === "global");
  }

  /** A bare id finds the project's stack before the global one. A file name works too, for files that share an id. */
  find(selector: string, access: Access): StackEntry | undefined {
    const { scope, id } = parseSelector(selector);
    const entries = this.list(access).filter((entry) => !scope || entry.scope === scope);
    return entries.find((entry) => entry.id === id) ?? entries.find((entry) => basename(entry.version.file) === id);
  }

  get(selector: string, access: Access): StackEntry {
    const entry = this.find(selector, access);
    if (entry) return entry;
    const hint = didYouMean(
      parseSelector(selector).id,
      this.list(access).map(({ id }) => id),
    );
    const reason = access.trusted ? "" : " Project stacks are hidden, because this project is not trusted.";
    throw new ForgeError("NOT_FOUND", `There is no stack ${quote(selector)}.${hint}${reason}`);
  }

  /** Makes the next lookup read a file again, or all of them, whatever the metadata says. */
  invalidate(file?: string): void {
    for (const [path, read] of this.files) if (!file || path === file) read.stamp = "";
  }

  refresh(): void {
    const files = new Map<string, ReadFile>();
    const taken = new Set<string>();
    for (const folder of this.paths.stackFolders) {
      for (const name of listStackFolder(folder.dir).names) {
        const [file, key] = [join(folder.dir, name), `${folder.scope}:${name}`];
        // Of two files with one name in a scope, that of the earlier folder counts.
        if (!taken.has(key)) files.set(file, this.read(file, folder));
        taken.add(key);
      }
    }
    const known = this.files;
    this.files = files;
    const changed = new Set(
      [...known.keys(), ...files.keys()].filter((file) => known.get(file)?.version !== files.get(file)?.version),
    );
    if (!changed.size) return;
    const before = this.entries;
    this.entries = toEntries([...files.values()]);
    for (const entry of [...before, ...this.entries]) {
      if (changed.has(entry.version.file) && known.has(entry.version.file)) this.remember(entry);
    }
    this.onChange();
  }

  private read(file: string, folder: StackFolder): ReadFile {
    const known = this.files.get(file);
    const stamp = stampOf(file);
    if (known?.stamp === stamp) return { ...known, folder };
    const version = StackVersion.read(file);
    if (version.document && known?.version.revision === version.revision) return { ...known, folder, stamp };
    // A file that is half written stays the stack that it was.
    return { stamp, id: version.stack?.id ?? known?.id ?? this.idOfBroken(version), folder, version };
  }

  private idOfBroken(version: StackVersion): string {
    const declared = version.field("id");
    if (typeof declared === "string" && declared.trim()) return declared.trim();
    return parseSelector(this.revisions.lastHeldBy(version.file) ?? version.stem).id;
  }

  /** A file that only borrows a stack's id must not become that stack's last good version. */
  private remember({ selector, version, clash }: StackEntry): void {
    try {
      if (version.stack && !clash) this.revisions.record(selector, version);
    } catch (error) {
      log(`A version of ${version.file} was not kept: ${errorText(error)}`);
    }
  }
}

function toEntries(files: ReadFile[]): StackEntry[] {
  const bySelector = Map.groupBy(files, ({ folder, id }) => `${folder.scope}:${id}`);
  return files.map(({ id, folder: { scope, legacy }, version }) => {
    const twin = bySelector.get(`${scope}:${id}`)?.find((other) => other.version !== version);
    if (!twin) return { id, selector: `${scope}:${id}`, scope, legacy, version };
    const message = `${quote(id)} is also the id of ${basename(twin.version.file)}. Give each file its own id.`;
    const finding = { level: "error", code: "duplicate-stack", message } as const;
    const [clash = { ...finding, file: version.file }] = version.shape
      ? version.locate([{ ...finding, path: ["id"] }])
      : [];
    return { id, selector: `${scope}:${basename(version.file)}`, scope, legacy, version, clash };
  });
}
