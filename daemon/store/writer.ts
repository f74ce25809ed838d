import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import { formatJson, rewriteJsonc, withId } from "../../shared/jsonc-edit.ts";
import { parseSelector, PORTABLE_ID, type Scope } from "../../shared/selector.ts";
import { quote } from "../../shared/text.ts";
import { log } from "../lifecycle/log.ts";
import { type Paths, stackFileNames } from "../lifecycle/paths.ts";
import { STATE_REMEDY } from "../lifecycle/state-folder.ts";
import { OWNER } from "./entries.ts";
import { decodeText, readBytes, realLocation, renameFile, requireInside, writeAtomically } from "./files.ts";
import type { Dependents } from "./dependents.ts";
import type { Library, Placed, StackEntry } from "./library.ts";
import { bookFile, namedBooks } from "./lorebooks.ts";
import { isProfileFile } from "./profile.ts";
import type { Revisions } from "./revisions.ts";
import { loadFailure, StackVersion } from "./stack-version.ts";
import type { Whole } from "./whole.ts";
import { withFilesInlined } from "./block-files.ts";

const LONGEST_ID = 120;
/** Windows takes these for devices, with any extension. */
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

export interface Migration {
  file: string;
  outcome: "copied" | "overwritten" | "identical" | "skipped";
  legacyDeleted: boolean;
}

export function requireValidId(id: string): void {
  if (DEVICE_NAME.test(id))
    throw new ForgeError("BAD_REQUEST", `${quote(id)} cannot be a file's name on Windows. Choose another id.`);
  if (PORTABLE_ID.test(id) && id.length <= LONGEST_ID) return;
  throw new ForgeError(
    "BAD_REQUEST",
    `${quote(id)} is not a valid id. Use up to ${LONGEST_ID} letters, digits, ".", "_" and "-".`,
  );
}

/** Windows and macOS take such names for one file. */
function sameButForCase(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Every write to stack storage. Each is synchronous from its check to its rename, so two can never interleave. */
export class StackWriter {
  constructor(
    private readonly paths: Paths,
    private readonly library: Library,
    private readonly revisions: Revisions,
    private readonly dependents: Dependents,
  ) {}

  /**
   * With a revision, replaces that revision, and a new id in the content renames the stack. Without one, creates the
   * stack. An object keeps the file's comments.
   */
  save(selector: string, content: string | object, revision?: string): StackEntry {
    if (revision === undefined) {
      const text = typeof content === "string" ? content : formatJson(content);
      return this.create(selector, text, { checksWhole: true });
    }
    const entry = this.current(selector, revision);
    const { document, file } = entry.version;
    const model = document && !document.error ? document.text : "";
    const text = typeof content === "string" ? content : rewriteJsonc(model, content);
    const version = StackVersion.fromText(text, file);
    this.requireSound({ ...entry, version });
    return this.replace(entry, version);
  }

  private replace(entry: StackEntry, version: StackVersion): StackEntry {
    const { document, file } = entry.version;
    const { id } = version.require();
    const follow = id === entry.id || entry.clash ? undefined : this.dependents.beforeRename(entry);
    const target = id === entry.id ? file : this.fileAfterRename(entry, version);
    const bytes = readFileSync(file);
    const mark = BYTE_ORDER_MARK.equals(bytes.subarray(0, BYTE_ORDER_MARK.length)) ? "\uFEFF" : "";
    this.revisions.record(`${entry.scope}:${entry.id}`, entry, document?.text ?? bytes);
    this.writeFile(entry.scope, file, mark + version.document?.text);
    if (target !== file) renameFile(file, target);
    const written = this.readBack(entry.scope, target);
    // Files that shared an id shared its versions too, and those stay with the file that keeps it.
    if (!follow) return this.recorded(written);
    this.moveVersions(entry, written);
    follow(written, (child, text) => this.replace(child, StackVersion.fromText(text, child.version.file)));
    return this.recorded(this.readBack(entry.scope, target));
  }

  /** The file, the versions, the stacks and config files that name it, and the Pis that run it all follow. */
  rename(selector: string, newId: string, revision?: string): StackEntry {
    const entry = this.current(selector, revision);
    const { scope = entry.scope, id } = parseSelector(newId);
    if (scope !== entry.scope)
      throw new ForgeError("BAD_REQUEST", `A rename keeps the scope. To get a ${scope} stack, fork this one.`);
    requireValidId(id);
    entry.version.require();
    const { document, file } = entry.version;
    return this.replace(entry, StackVersion.fromText(withId(document?.text ?? "", id), file));
  }

  /** Writes a deleted stack again, to the file that it was in, unless another stack has taken that name. */
  undelete(selector: string, text: string): StackEntry {
    const { scope = "project", id } = parseSelector(selector);
    const file = this.revisions.lastFileOf(`${scope}:${id}`) ?? "";
    const isFree = isProfileFile(file)
      ? !existsSync(file)
      : this.foldersOf(scope).includes(dirname(file)) && !this.filesNamed(scope, basename(file)).length;
    return this.create(selector, text, { formerFile: isFree ? file : undefined });
  }

  private create(selector: string, text: string, how: { formerFile?: string; checksWhole?: boolean }): StackEntry {
    const { formerFile, checksWhole } = how;
    const { scope = "project", id } = parseSelector(selector);
    if (!formerFile) requireValidId(id);
    const version = StackVersion.fromText(text, formerFile ?? join(this.folder(scope), `${id}.json`));
    if (version.require().id !== id)
      throw new ForgeError("BAD_REQUEST", `The stack's own id is not ${quote(id)}. Make the two agree.`);
    this.requireFree(scope, id, version.file);
    if (checksWhole)
      this.requireSound({
        selector: `${scope}:${id}`,
        folder: { dir: dirname(version.file), scope, legacy: false },
        version,
      });
    this.writeFile(scope, version.file, version.document?.text ?? "");
    return this.recorded(this.readBack(scope, version.file));
  }

  /** Copies a stack's text under a new id. The copy never takes over auto-activation, and shares no text file. */
  copy(version: StackVersion, selector: string, name?: string): StackEntry {
    const { document, diagnostics, value } = version;
    if (!document || document.error || !isRecord(value)) throw loadFailure(diagnostics);
    const { text } = document;
    const whole = this.library.entries.all.find((entry) => entry.version === version)?.resolution.whole;
    const copy = {
      ...(whole ? withFilesInlined(version, whole) : value),
      id: parseSelector(selector).id,
      name: name ?? value.name,
      autoActivate: value.autoActivate === false ? false : undefined,
    };
    if (whole) this.copyBooks(version, whole, parseSelector(selector).scope ?? "project");
    return this.create(selector, rewriteJsonc(text, copy), { checksWhole: true });
  }

  /** A copy in another scope looks for its lorebooks there. */
  private copyBooks(version: StackVersion, { texts }: Whole, scope: Scope): void {
    for (const { name, file } of namedBooks(version)) {
      const [target, text = ""] = [bookFile(join(this.folder(scope), "copy.json"), name), texts[file]];
      if (!existsSync(target)) this.writeFile(scope, target, text);
      else if (decodeText(readBytes(target)) !== text)
        throw new ForgeError("CONFLICT", `${target} is another lorebook of the same name. Rename one of the two.`);
    }
  }

  /** A parent or a layer goes only by `force`. */
  delete(selector: string, revision?: string, { force = false } = {}): StackEntry {
    const entry = this.current(selector, revision);
    if (!force) this.dependents.requireNone(entry);
    this.requireStorage(entry.scope, dirname(entry.version.file));
    this.keep(entry);
    rmSync(entry.version.file);
    this.library.refresh();
    return entry;
  }

  migrate({ dryRun = false, overwrite = false, deleteLegacy = false }): Migration[] {
    const legacyDir = this.paths.stackFolders.find((folder) => folder.legacy)?.dir ?? "";
    const migrations = stackFileNames(legacyDir).map((file): Migration => {
      const [source, target] = [join(legacyDir, file), join(this.folder("project"), file)];
      const bytes = readBytes(source);
      const clash =
        existsSync(target) && (bytes.equals(readBytes(target)) ? "identical" : overwrite ? "overwritten" : "skipped");
      const migration = {
        file,
        outcome: clash || "copied",
        // The new place may be only a link to the old file.
        legacyDeleted: deleteLegacy && clash !== "skipped" && realLocation(source) !== realLocation(target),
      } as const;
      if (dryRun) return migration;
      const replaced = this.library.list(OWNER).find((entry) => entry.version.file === target);
      if (clash === "overwritten" && replaced) this.keep(replaced);
      if (!clash || clash === "overwritten") this.writeFile("project", target, bytes);
      if (migration.legacyDeleted) {
        this.requireStorage("project", legacyDir);
        rmSync(source);
      }
      return migration;
    });
    this.library.refresh();
    return migrations;
  }

  /** Writes a file that belongs in, or beside, a scope's stacks. */
  writeFile(scope: Scope, file: string, data: string | Uint8Array): void {
    this.requireStorage(scope, dirname(file));
    requireInside(dirname(file), file);
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, data);
  }

  private readBack(scope: Scope, file: string): StackEntry {
    this.library.invalidate(file);
    // By its file, as another may have the same id.
    return this.library.get(`${scope}:${file}`, OWNER);
  }

  private recorded(entry: StackEntry): StackEntry {
    this.revisions.record(`${entry.scope}:${entry.id}`, entry);
    return entry;
  }

  /** A `default.json` that is activated for its name alone keeps that name. */
  private fileAfterRename({ scope, version: { file } }: StackEntry, renamed: StackVersion): string {
    const { id, autoActivate } = renamed.require();
    if (renamed.isProfile)
      throw new ForgeError("BAD_REQUEST", "A profile keeps its id. Fork it to get a stack of another.");
    requireValidId(id);
    const keepsName = basename(file) === "default.json" && autoActivate === undefined;
    const target = keepsName ? file : join(dirname(file), `${id}.json`);
    this.requireFree(scope, id, target, file);
    const hidden = target === file ? undefined : this.filesNamed(scope, basename(file)).find((it) => it !== file);
    if (hidden) throw new ForgeError("CONFLICT", `${hidden} would take this stack's place. Remove that file first.`);
    return target;
  }

  private moveVersions(from: StackEntry, to: StackEntry): void {
    try {
      this.revisions.rename(`${from.scope}:${from.id}`, `${to.scope}:${to.id}`, to.version.file);
    } catch (error) {
      log(`The versions of ${from.selector} did not follow its rename: ${errorText(error)}`);
    }
  }

  /** A fault in a parent is no reason to refuse its child. */
  private requireSound(draft: Placed): void {
    const { diagnostics } = this.library.resolveDraft(draft);
    const errors = diagnostics.filter(({ level, file }) => level === "error" && file === draft.version.file);
    if (errors.length) throw loadFailure(diagnostics);
  }

  /** The stack, if it may be written and is still at `revision`. */
  current(selector: string, revision?: string): StackEntry {
    const entry = revision === undefined ? this.library.get(selector, OWNER) : this.library.find(selector, OWNER);
    if (entry) this.requireWritable(entry.scope);
    if (entry && (revision ?? entry.version.revision) === entry.version.revision) return entry;
    throw new ForgeError(
      "CONFLICT",
      `Stack ${quote(selector)} was ${entry ? "changed" : "deleted"} since you read it. Read it again.`,
    );
  }

  /** What is about to be removed is kept first, even if it does not load. Without that copy it stays. */
  private keep(entry: StackEntry): void {
    const { scope, id, version } = entry;
    try {
      this.revisions.keep(`${scope}:${id}`, entry, version.document?.text ?? readFileSync(version.file));
    } catch (error) {
      const message = `${basename(version.file)} stays, because no copy of it could be kept: ${errorText(error)}. ${STATE_REMEDY}`;
      throw new ForgeError("INTERNAL_SERVER_ERROR", message);
    }
  }

  /** `own` is the file that the stack is in now. */
  private requireFree(scope: Scope, id: string, file: string, own?: string): void {
    const others = this.library.list(OWNER).filter((entry) => entry.scope === scope && entry.version.file !== own);
    const holder = others.find((entry) => sameButForCase(entry.id, id));
    if (holder)
      throw new ForgeError("CONFLICT", `The ${scope} stack ${quote(holder.id)} already exists. Choose another id.`);
    const taken =
      file === own || isProfileFile(file) ? undefined : this.filesNamed(scope, basename(file)).find((it) => it !== own);
    if (taken) throw new ForgeError("CONFLICT", `${basename(taken)} already exists. Choose another id.`);
  }

  /** In the legacy folder too, since a new file would hide one of its name there. */
  private filesNamed(scope: Scope, name: string): string[] {
    return this.foldersOf(scope).flatMap((dir) =>
      stackFileNames(dir).flatMap((it) => (sameButForCase(it, name) ? [join(dir, it)] : [])),
    );
  }

  private foldersOf(scope: Scope): string[] {
    return this.paths.stackFolders.flatMap((folder) =>
      folder.scope === scope && !folder.profiles ? [folder.dir] : [],
    );
  }

  /** A cloned repository could link its stack folder to anywhere. The user's own global folder may be a link. */
  private requireStorage(scope: Scope, dir: string): void {
    this.requireWritable(scope);
    if (scope === "project") requireInside(this.paths.project, dir);
  }

  private requireWritable(scope: Scope): void {
    if (scope === "package")
      throw new ForgeError("FORBIDDEN", "A package's stacks are read-only. Extend or fork the stack to change it.");
  }

  folder(scope: Scope): string {
    this.requireWritable(scope);
    if (!this.paths.forgeFolders[scope].length) {
      const message = `${this.paths.project} holds your global stacks, and is no project. Go to one, or name the stack global:ID.`;
      throw new ForgeError("BAD_REQUEST", message);
    }
    return join(this.paths.forge[scope], "prompt-stacks");
  }
}
