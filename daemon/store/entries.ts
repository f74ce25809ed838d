import { basename } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { parseSelector, type Scope } from "../../shared/selector.ts";
import { didYouMean } from "../../shared/suggest.ts";
import { listOf, quote } from "../../shared/text.ts";
import type { StackFolder } from "../lifecycle/paths.ts";
import type { Resolution } from "./resolve.ts";
import type { StackVersion } from "./stack-version.ts";

const RIVALS_NAMED = 5;

export interface Access {
  /** An untrusted caller sees nothing of the project, or of its packages. */
  trusted: boolean;
}

/** Sees every scope. */
export const OWNER: Access = { trusted: true };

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

export type StackFile = Pick<StackEntry, "id" | "folder" | "version">;

export function needsTrust(folder: StackFolder): boolean {
  return folder.package?.inProject ?? folder.scope === "project";
}

/** The stacks of one moment, and what each name means among them. */
export class Entries {
  readonly all: StackEntry[];
  private readonly byId: Map<string, StackEntry[]>;
  private readonly byFileName: Map<string, StackEntry[]>;

  /** `files` are in order of precedence. */
  constructor(files: StackFile[]) {
    this.all = withRivalries(toEntries(files));
    this.byId = Map.groupBy(this.all, ({ id }) => id);
    this.byFileName = new Map([
      ...Map.groupBy(this.all, ({ version }) => basename(version.file)),
      ...Map.groupBy(this.all, ({ version }) => version.file),
    ]);
  }

  /** A package that both the project and the user have installed counts once. */
  visible(access: Access): StackEntry[] {
    return this.all.filter((entry) => {
      if (!access.trusted) return !needsTrust(entry.folder);
      return entry.scope !== "package" || entry.clash !== undefined || this.find(entry.selector, access) === entry;
    });
  }

  /** A bare id finds the nearest stack. A file's name or path works too, for files that share an id. */
  find(selector: string, access: Access): StackEntry | undefined {
    return this.matching(selector, access)[0] ?? this.matching(selector, access, this.byFileName)[0];
  }

  /**
   * The stack that a file means. A file outside the project has no `access` to it, so no project changes what a global
   * stack says. A bare id passes over the file itself, which lets a project's stack extend the global one of its name.
   */
  referredTo(selector: string, access: Access, ownFile?: string): StackEntry | undefined {
    const found = this.matching(selector, access);
    return found.find(({ version }) => version.file !== ownFile) ?? found[0];
  }

  /** A package's stack means its own package's before any other. */
  parentOf(selector: string, { folder, version }: Omit<StackFile, "id">): StackEntry | undefined {
    const access = { trusted: needsTrust(folder) };
    // In a profile, a bare id means a stack of the profile's own scope.
    if (folder.profiles && !parseSelector(selector).scope)
      return this.referredTo(`${folder.scope}:${selector}`, access);
    if (!folder.package) return this.referredTo(selector, access, version.file);
    const packaged = this.matching(selector, access).filter(
      (it) => it.scope === "package" && it.version.file !== version.file,
    );
    return packaged.find((it) => it.folder.package?.root === folder.package?.root) ?? packaged[0];
  }

  /** Why a file's selector finds nothing. */
  missing(selector: string, access: Access): ForgeError {
    const ids = this.visible(access).map(({ id }) => id);
    const remedy = this.find(selector, { trusted: true })
      ? " A global file cannot use a project's stack, and a package only those of packages."
      : didYouMean(parseSelector(selector).id, ids);
    return new ForgeError("NOT_FOUND", `There is no stack ${quote(selector)}.${remedy}`);
  }

  /** The stacks that name this one in their `extends`, each with the words that it uses. */
  childrenOf({ version: { file } }: StackEntry): { child: StackEntry; selectors: string[] }[] {
    return this.all.flatMap((child) => {
      const selectors = child.version.parents.filter((it) => this.parentOf(it, child)?.version.file === file);
      return selectors.length && child.version.file !== file ? [{ child, selectors }] : [];
    });
  }

  private matching(selector: string, { trusted }: Access, index = this.byId): StackEntry[] {
    const { scope, id } = parseSelector(selector);
    const named = index.get(id) ?? [];
    return named.filter((entry) => (scope ?? entry.scope) === entry.scope && (trusted || !needsTrust(entry.folder)));
  }
}

function errorAt(version: StackVersion, field: string, code: string, message: string): Diagnostic {
  const finding = { level: "error", code, message } as const;
  const [located] = version.shape ? version.locate([{ ...finding, path: [field] }]) : [];
  return located ?? { ...finding, file: version.file };
}

function toEntries(files: StackFile[]): StackEntry[] {
  const keyOf = (folder: StackFolder, id: string): string => `${needsTrust(folder)} ${folder.scope}:${id}`;
  const byKey = Map.groupBy(files, ({ folder, id }) => keyOf(folder, id));
  return files.map(({ id, folder, version }) => {
    const { scope, legacy } = folder;
    // Resolving needs all entries, so it comes after this.
    const entry = { id, selector: `${scope}:${id}`, scope, legacy, folder, version, resolution: { diagnostics: [] } };
    const twin = byKey.get(keyOf(folder, id))?.find((other) => other.version !== version);
    if (!twin) return entry;
    const message = `${quote(id)} is also the id of ${folder.package ? twin.version.file : basename(twin.version.file)}. Give each file its own id.`;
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
  const flagged = entries.filter(({ scope, version }) => scope !== "package" && version.autoActivate === true);
  for (const rivals of Map.groupBy(flagged, ({ scope, folder }) => `${scope} ${folder.profiles}`).values()) {
    const message = rivalryOf(rivals);
    if (message)
      for (const entry of rivals)
        entry.rivalry = errorAt(entry.version, "autoActivate", "auto-activate-rival", message);
  }
  return entries;
}
