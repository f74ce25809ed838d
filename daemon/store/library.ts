import { dirname, join } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { parseSelector, profileSelector, type Scope } from "../../shared/selector.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { quote } from "../../shared/text.ts";
import { folderDiagnostics, listStackFolder } from "../lifecycle/folders.ts";
import type { Paths, StackFolder } from "../lifecycle/paths.ts";
import { type Access, Entries, needsTrust, type StackEntry, type StackFile } from "./entries.ts";
import { stampOf } from "./files.ts";
import { Packages } from "./packages.ts";
import { type Resolution, resolveFrom, standsAlone } from "./resolve.ts";
import type { Revisions } from "./revisions.ts";
import { StackVersion } from "./stack-version.ts";
import { TextFiles } from "./text-files.ts";
import type { Part, Sources } from "./whole.ts";

export type { Access, StackEntry };

interface ReadFile extends StackFile {
  stamp: string;
}

/** A saved stack by `id`, or a draft as `text`, which stands in the place of that stack's file. */
export interface StackSource {
  id?: string;
  text?: string;
  /** Drafts of the files that blocks name, by absolute path. */
  files?: Record<string, string>;
}

/** A stack's file or draft, and the folder from which its parents and files are looked for. */
export type Placed = Part & { folder: StackFolder };

export function loadErrors(entry: StackEntry): Diagnostic[] {
  return [
    ...(entry.clash ? [entry.clash] : []),
    ...entry.resolution.diagnostics.filter(({ level }) => level === "error"),
  ];
}

/** The scopes that hold the user's own stacks. Only those can be written, or activate themselves. */
export function visibleScopes({ trusted }: Access): Scope[] {
  return trusted ? ["project", "global"] : ["global"];
}

/** Those of them that a selector may mean for this caller. */
export function scopesFor(selector: string, access: Access): Scope[] {
  const { scope } = parseSelector(selector);
  return visibleScopes(access).filter((name) => (scope ?? name) === name);
}

/** The stack files on disk. Every lookup checks their metadata first, since change events can be late or lost. */
export class Library {
  /** Told which files outside the stack folders decide what the stacks say. */
  onLooseFiles?: (files: string[]) => void;
  /** As of the last lookup. */
  entries = new Entries([]);
  private files = new Map<string, ReadFile>();
  private folders?: StackFolder[];
  private readonly texts = new TextFiles();

  constructor(
    private readonly paths: Paths,
    private readonly revisions: Revisions,
    private readonly onChange: () => void,
    readonly packages: Pick<Packages, "read"> = new Packages(paths),
  ) {}

  /** Project stacks first. */
  list(access: Access): StackEntry[] {
    this.refresh();
    return this.entries.visible(access);
  }

  find(selector: string, access: Access): StackEntry | undefined {
    this.refresh();
    return this.entries.find(selector, access);
  }

  get(selector: string, access: Access): StackEntry {
    return this.find(selector, access) ?? this.refuse(selector, access);
  }

  /** Looks at the disk once for them all. */
  getAll(selectors: string[], access: Access): StackEntry[] {
    this.refresh();
    return selectors.map((selector) => this.entries.find(selector, access) ?? this.refuse(selector, access));
  }

  resolve({ id, text, files }: StackSource, access: Access): Resolution {
    if (text === undefined && !files) {
      if (id === undefined) throw new ForgeError("BAD_REQUEST", 'Give a stack\'s "id", or a draft as "text".');
      return this.get(id, access).resolution;
    }
    return this.resolveDraft(this.draft({ id, text }, access), files);
  }

  /** A text in the place of a stack's file, or where a new stack of that name would be saved. */
  draft({ id = "draft", text }: StackSource, access: Access): Placed {
    if (text === undefined) return this.get(id, access);
    const saved = this.find(id, access);
    if (saved) return { ...saved, version: StackVersion.fromText(text, saved.version.file) };
    const [scope = "global"] = scopesFor(id, access);
    const folder = { dir: join(this.paths.forge[scope], "prompt-stacks"), scope, legacy: false };
    const version = StackVersion.fromText(text, undefined, join(folder.dir, "draft.json"));
    return { selector: `${scope}:${parseSelector(id).id}`, folder, version };
  }

  /** `parent` is a draft too, which stands in for its file. */
  resolveDraft(draft: Placed, files?: StackSource["files"], parent?: Placed): Resolution {
    const texts = new TextFiles();
    const read = (file: string, roots: string[]): string => files?.[file] ?? texts.read(file, roots);
    return resolveFrom(draft, this.sources({ read }, parent));
  }

  /** The folders that the files of a stack may lie in. A user's global stack folder may be a link to anywhere. */
  rootsOf({ scope, dir, package: owner }: StackFolder): string[] {
    if (owner) return [owner.root];
    return scope === "project" ? [this.paths.project] : [dirname(dir), dir];
  }

  /** What is wrong with the folders and packages, and with no one stack. */
  folderDiagnostics(scopes: Scope[]): Diagnostic[] {
    const { problems } = this.packages.read();
    return scopes.flatMap((scope) => [...folderDiagnostics(this.paths, scope), ...(problems[scope] ?? [])]);
  }

  private refuse(selector: string, access: Access): never {
    const hint = didYouMean(
      parseSelector(selector).id,
      this.list(access).map(({ id }) => id),
    );
    const reason = access.trusted ? "" : " Project stacks are hidden, because this project is not trusted.";
    throw new ForgeError("NOT_FOUND", `There is no stack ${quote(selector)}.${hint}${reason}`);
  }

  /** Makes the next lookup read a file again, or all of them, whatever the metadata says. */
  invalidate(file?: string): void {
    this.texts.invalidate(file);
    for (const [path, read] of this.files) if (!file || path === file) read.stamp = "";
  }

  refresh(): void {
    const { folders, watched } = this.packages.read();
    const [known, files] = [this.files, this.readFolders([...this.paths.stackFolders, ...folders])];
    const isSame = (file: string): boolean => known.get(file)?.version === files.get(file)?.version;
    const areSame = folders === this.folders && [...known.keys(), ...files.keys()].every(isSame);
    [this.files, this.folders] = [files, folders];
    if (areSame && !this.texts.haveChanged()) return;

    const byFile = ({ all }: Entries): Map<string, StackEntry> => new Map(all.map((it) => [it.version.file, it]));
    const before = byFile(this.entries);
    this.entries = new Entries([...files.values()]);
    this.texts.restart();
    const sources = this.sources(this.texts);
    const now = byFile(this.entries);
    for (const [file, entry] of now) {
      const earlier = before.get(file)?.resolution;
      const stays = earlier && isSame(file) && standsAlone(entry.version);
      entry.resolution = stays ? earlier : resolveFrom(entry, sources, earlier);
    }
    const packaged = this.entries.all.flatMap(({ folder, version }) => (folder.package ? version.file : []));
    this.onLooseFiles?.([...new Set([...this.texts.files, ...watched, ...packaged])]);

    const changed = [...before, ...now].filter(([file]) => before.get(file)?.resolution !== now.get(file)?.resolution);
    for (const [file, entry] of changed) if (before.has(file)) this.remember(entry);
    if (changed.length) this.onChange();
  }

  private readFolders(folders: StackFolder[]): Map<string, ReadFile> {
    const files = new Map<string, ReadFile>();
    const taken = new Set<string>();
    for (const folder of folders) {
      for (const name of listStackFolder(folder.dir).names) {
        const file = join(folder.dir, name);
        // Of two files with one name in a scope, that of the earlier folder counts.
        const key = folder.package ? file : `${folder.scope} ${folder.profiles} ${name}`;
        if (!taken.has(key)) files.set(file, this.read(file, folder));
        taken.add(key);
      }
    }
    return files;
  }

  private sources(texts: Pick<TextFiles, "read">, drafted?: Placed): Sources<Placed> {
    return {
      parent: (selector, child) => {
        const parent = this.entries.parentOf(selector, child);
        if (!parent && child.folder.profiles && this.entries.find(`global:${selector}`, { trusted: false }))
          throw new ForgeError(
            "NOT_FOUND",
            `In a profile, a bare id stays in its own scope. Write global:${selector}.`,
          );
        if (!parent) throw this.entries.missing(selector, { trusted: needsTrust(child.folder) });
        if (parent.clash) throw new ForgeError("CONFLICT", parent.clash.message);
        return parent.version.file === drafted?.version.file ? drafted : parent;
      },
      text: (file, part) => texts.read(file, this.rootsOf(part.folder)),
    };
  }

  private read(file: string, folder: StackFolder): ReadFile {
    const known = this.files.get(file);
    const stamp = stampOf(file);
    if (known?.stamp === stamp) return { ...known, folder };
    const version = StackVersion.read(file);
    if (version.document && known?.version.revision === version.revision) return { ...known, folder, stamp };
    // A file that is half written stays the stack that it was.
    const id = version.stack?.id ?? known?.id ?? this.idOfBroken(version);
    return { stamp, id, folder, version };
  }

  private idOfBroken(version: StackVersion): string {
    const declared = version.field("id");
    if (typeof declared === "string" && declared.trim()) return declared.trim();
    return parseSelector(
      this.revisions.lastHeldBy(version.file) ?? (version.isProfile ? profileSelector(version.stem) : version.stem),
    ).id;
  }

  /** A file that only borrows a stack's id must not become that stack's last good version. */
  private remember(entry: StackEntry): void {
    if (!loadErrors(entry).length) this.revisions.record(entry.selector, entry);
  }
}
