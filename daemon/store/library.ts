import { basename, dirname, join } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { parseSelector, type Scope } from "../../shared/selector.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { listOf, quote } from "../../shared/text.ts";
import { folderDiagnostics, listStackFolder } from "../lifecycle/folders.ts";
import type { Paths, StackFolder } from "../lifecycle/paths.ts";
import { stampOf } from "./files.ts";
import { type Resolution, resolveFrom, standsAlone } from "./resolve.ts";
import type { Revisions } from "./revisions.ts";
import { StackVersion } from "./stack-version.ts";
import { TextFiles } from "./text-files.ts";
import type { Part, Sources } from "./whole.ts";

const RIVALS_NAMED = 5;

export interface Access {
  /** An untrusted caller sees global stacks only. */
  trusted: boolean;
}

export interface StackEntry {
  id: string;
  selector: string;
  scope: Scope;
  legacy: boolean;
  folder: StackFolder;
  version: StackVersion;
  resolution: Resolution;
  /** Set if another file of the scope has the same id, which keeps both from loading. */
  clash?: Diagnostic;
  /** Set if this and another stack of the scope both activate themselves. Each can still be chosen. */
  rivalry?: Diagnostic;
}

interface ReadFile {
  stamp: string;
  id: string;
  folder: StackFolder;
  version: StackVersion;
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

export function visibleScopes({ trusted }: Access): Scope[] {
  return trusted ? ["project", "global"] : ["global"];
}

/** The scopes that a selector may mean for this caller. */
export function scopesFor(selector: string, access: Access): Scope[] {
  const { scope } = parseSelector(selector);
  return visibleScopes(access).filter((name) => (scope ?? name) === name);
}

/** The stack files on disk. Every lookup checks their metadata first, since change events can be late or lost. */
export class Library {
  /** Told which files outside the stack folders decide what the stacks say. */
  onLooseFiles?: (files: string[]) => void;
  private files = new Map<string, ReadFile>();
  private entries: StackEntry[] = [];
  private index = new Map<string, StackEntry>();
  private readonly texts = new TextFiles();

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
    this.refresh();
    return this.lookUp(selector, access);
  }

  get(selector: string, access: Access): StackEntry {
    return this.find(selector, access) ?? this.refuse(selector, access);
  }

  /** Looks at the disk once for them all. */
  getAll(selectors: string[], access: Access): StackEntry[] {
    this.refresh();
    return selectors.map((selector) => this.lookUp(selector, access) ?? this.refuse(selector, access));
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
    const version = StackVersion.fromText(text, join(folder.dir, "draft.json"));
    return { selector: `${scope}:${parseSelector(id).id}`, folder, version };
  }

  resolveDraft(draft: Placed, files?: StackSource["files"]): Resolution {
    const texts = new TextFiles();
    const read = (file: string, roots: string[]): string => files?.[file] ?? texts.read(file, roots);
    return resolveFrom(draft, this.sources({ read }));
  }

  /**
   * The stack that a file in `folder` means. It looks only outwards, so no project changes what a global stack says.
   * A bare id passes over the file itself, which lets a project's stack extend the global one of its name.
   */
  referredTo(selector: string, folder: Pick<StackFolder, "scope">, ownFile?: string): StackEntry {
    const access = { trusted: folder.scope === "project" };
    const { id } = parseSelector(selector);
    const found = scopesFor(selector, access).flatMap((scope) => this.index.get(`id ${scope}:${id}`) ?? []);
    const entry = found.find(({ version }) => version.file !== ownFile) ?? found[0];
    if (entry) return entry;
    const visible = this.entries.filter(({ scope }) => visibleScopes(access).includes(scope));
    const remedy = this.lookUp(selector, { trusted: true })
      ? ` A ${folder.scope} file cannot use a project's stack.`
      : didYouMean(
          id,
          visible.map((it) => it.id),
        );
    throw new ForgeError("NOT_FOUND", `There is no stack ${quote(selector)}.${remedy}`);
  }

  /** The stacks that name this one in their `extends`, each with the words that it uses. */
  childrenOf({ version: { file } }: StackEntry): { child: StackEntry; selectors: string[] }[] {
    return this.entries.flatMap((child) => {
      const selectors = child.version.parents.filter((selector) => this.means(selector, child, file));
      return selectors.length && child.version.file !== file ? [{ child, selectors }] : [];
    });
  }

  /** The folders that the files of a stack may lie in. A user's stack folder may be a link to anywhere. */
  rootsOf({ scope, dir }: StackFolder): string[] {
    return scope === "project" ? [this.paths.project] : [dirname(dir), dir];
  }

  private means(selector: string, { folder, version }: StackEntry, file: string): boolean {
    try {
      return this.referredTo(selector, folder, version.file).version.file === file;
    } catch {
      return false;
    }
  }

  /** What is wrong with the folders, and with no one stack. */
  folderDiagnostics(scopes: Scope[]): Diagnostic[] {
    return scopes.flatMap((scope) => folderDiagnostics(this.paths, scope));
  }

  private lookUp(selector: string, access: Access): StackEntry | undefined {
    const { id } = parseSelector(selector);
    const scopes = scopesFor(selector, access);
    const keys = ["id", "file"].flatMap((kind) => scopes.map((scope) => `${kind} ${scope}:${id}`));
    return keys.map((key) => this.index.get(key)).find(Boolean);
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
    const isSame = (file: string): boolean => known.get(file)?.version === files.get(file)?.version;
    const areSame = [...known.keys(), ...files.keys()].every(isSame);
    if (areSame && !this.texts.haveChanged()) return;
    const before = new Map(this.entries.map((entry) => [entry.version.file, entry]));
    this.entries = withRivalries(toEntries([...files.values()]));
    // Of two entries with one key, the earlier counts.
    this.index = new Map(
      this.entries.toReversed().flatMap((entry) => [
        [`id ${entry.scope}:${entry.id}`, entry],
        [`file ${entry.scope}:${basename(entry.version.file)}`, entry],
      ]),
    );
    this.texts.restart();
    const sources = this.sources(this.texts);
    for (const entry of this.entries) {
      const { file } = entry.version;
      const earlier = before.get(file)?.resolution;
      const stays = earlier && isSame(file) && standsAlone(entry.version);
      entry.resolution = stays ? earlier : resolveFrom(entry, sources, earlier);
    }
    this.onLooseFiles?.([...new Set(this.texts.files)]);
    const now = new Map(this.entries.map((entry) => [entry.version.file, entry]));
    const hasChanged = ({ version: { file } }: StackEntry): boolean =>
      before.get(file)?.resolution !== now.get(file)?.resolution;
    const changed = [...before.values(), ...this.entries].filter(hasChanged);
    for (const entry of changed) if (before.has(entry.version.file)) this.remember(entry);
    if (changed.length) this.onChange();
  }

  private sources(texts: Pick<TextFiles, "read">): Sources<Placed> {
    return {
      parent: (selector, child) => {
        const parent = this.referredTo(selector, child.folder, child.version.file);
        if (parent.clash) throw new ForgeError("CONFLICT", parent.clash.message);
        return parent;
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
    return parseSelector(this.revisions.lastHeldBy(version.file) ?? version.stem).id;
  }

  /** A file that only borrows a stack's id must not become that stack's last good version. */
  private remember(entry: StackEntry): void {
    if (!loadErrors(entry).length) this.revisions.record(entry.selector, entry);
  }
}

function errorAt(version: StackVersion, field: string, code: string, message: string): Diagnostic {
  const finding = { level: "error", code, message } as const;
  const [located] = version.shape ? version.locate([{ ...finding, path: [field] }]) : [];
  return located ?? { ...finding, file: version.file };
}

function toEntries(files: ReadFile[]): StackEntry[] {
  const bySelector = Map.groupBy(files, ({ folder, id }) => `${folder.scope}:${id}`);
  return files.map(({ id, folder, version }) => {
    const { scope, legacy } = folder;
    // Resolving needs all entries, so it comes after this.
    const entry = { id, selector: `${scope}:${id}`, scope, legacy, folder, version, resolution: { diagnostics: [] } };
    const twin = bySelector.get(entry.selector)?.find((other) => other.version !== version);
    if (!twin) return entry;
    const message = `${quote(id)} is also the id of ${basename(twin.version.file)}. Give each file its own id.`;
    const clash = errorAt(version, "id", "duplicate-stack", message);
    return { ...entry, selector: `${scope}:${basename(version.file)}`, clash };
  });
}

/** Why none of these can activate itself, unless they are one stack. A copy with the same id is no second stack. */
export function rivalryOf(flagged: StackEntry[]): string | undefined {
  if (new Set(flagged.map(({ id }) => id)).size < 2) return undefined;
  const files = flagged.slice(0, RIVALS_NAMED).map(({ version }) => basename(version.file));
  const others = flagged.length > RIVALS_NAMED ? ["others"] : [];
  return `${listOf([...files, ...others], "and")} each set autoActivate, so a new conversation cannot tell which to run. Keep it in one.`;
}

function withRivalries(entries: StackEntry[]): StackEntry[] {
  const flagged = entries.filter(({ version }) => version.autoActivate === true);
  for (const rivals of Map.groupBy(flagged, ({ scope }) => scope).values()) {
    const message = rivalryOf(rivals);
    if (message)
      for (const entry of rivals)
        entry.rivalry = errorAt(entry.version, "autoActivate", "auto-activate-rival", message);
  }
  return entries;
}
