import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import { formatJson, rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { parseSelector, PORTABLE_ID, type Scope } from "../../shared/selector.ts";
import { quote } from "../../shared/text.ts";
import { type Paths, stackFileNames } from "../lifecycle/paths.ts";
import { readBytes, realLocation, requireInside, writeAtomically } from "./files.ts";
import type { Library, StackEntry } from "./library.ts";
import type { Revisions } from "./revisions.ts";
import { loadFailure, StackVersion } from "./stack-version.ts";

const OWNER = { trusted: true };
const LONGEST_ID = 120;

export interface Migration {
  file: string;
  outcome: "copied" | "overwritten" | "identical" | "skipped";
  legacyDeleted: boolean;
}

export function requireValidId(id: string): void {
  if (PORTABLE_ID.test(id) && id.length <= LONGEST_ID) return;
  throw new ForgeError(
    "BAD_REQUEST",
    `${quote(id)} is not a valid id. Use up to ${LONGEST_ID} letters, digits, ".", "_" and "-".`,
  );
}

/** Every write to stack storage. Each is synchronous from its check to its rename, so two can never interleave. */
export class StackWriter {
  constructor(
    private readonly paths: Paths,
    private readonly library: Library,
    private readonly revisions: Revisions,
  ) {}

  /** With a revision, replaces that revision. Without one, creates the stack. An object keeps the file's comments. */
  save(selector: string, content: string | object, revision?: string): StackEntry {
    if (revision === undefined)
      return this.create(selector, typeof content === "string" ? content : formatJson(content));
    const entry = this.current(selector, revision);
    const { document } = entry.version;
    const model = document && !document.error ? document.text : "";
    const text = typeof content === "string" ? content : rewriteJsonc(model, content);
    const version = StackVersion.fromText(text, entry.version.file);
    const { id } = version.require();
    if (id !== entry.id) this.requireFreeId(entry.scope, id);
    this.keep(entry);
    return this.write(entry.scope, version);
  }

  create(selector: string, text: string, fileName?: string): StackEntry {
    const { scope = "project", id } = parseSelector(selector);
    requireValidId(id);
    const version = StackVersion.fromText(text, join(this.folder(scope), fileName ?? `${id}.json`));
    if (version.require().id !== id)
      throw new ForgeError("BAD_REQUEST", `The stack's own id is not ${quote(id)}. Make the two agree.`);
    this.requireFreeId(scope, id);
    // A new file would also hide a legacy file of the same name.
    const folders = this.paths.stackFolders.filter((folder) => folder.scope === scope);
    if (folders.some(({ dir }) => existsSync(join(dir, basename(version.file))))) {
      throw new ForgeError("CONFLICT", `${basename(version.file)} already exists. Choose another id.`);
    }
    return this.write(scope, version);
  }

  /** Copies a stack's text under a new id. The copy never takes over auto-activation. */
  copy({ document, diagnostics }: StackVersion, selector: string): StackEntry {
    if (!document || document.error || !isRecord(document.value)) throw loadFailure(diagnostics);
    const { text, value } = document;
    const copy = {
      ...value,
      id: parseSelector(selector).id,
      autoActivate: value.autoActivate === false ? false : undefined,
    };
    return this.create(selector, rewriteJsonc(text, copy));
  }

  delete(selector: string, revision?: string): StackEntry {
    const entry = revision === undefined ? this.library.get(selector, OWNER) : this.current(selector, revision);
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

  private write(scope: Scope, version: StackVersion): StackEntry {
    const selector = `${scope}:${version.require().id}`;
    this.writeFile(scope, version.file, version.document?.text ?? "");
    this.revisions.record(selector, version);
    this.library.invalidate(version.file);
    // By its name, as another file may have the same id.
    return this.library.get(`${scope}:${basename(version.file)}`, OWNER);
  }

  private current(selector: string, revision: string): StackEntry {
    const entry = this.library.find(selector, OWNER);
    if (entry?.version.revision === revision) return entry;
    throw new ForgeError(
      "CONFLICT",
      `Stack ${quote(selector)} was ${entry ? "changed" : "deleted"} since you read it. Read it again.`,
    );
  }

  /** What is about to be replaced is kept first, even if it does not load. */
  private keep({ scope, id, version }: StackEntry): void {
    this.revisions.record(`${scope}:${id}`, version, version.document?.text ?? readFileSync(version.file));
  }

  private requireFreeId(scope: Scope, id: string): void {
    if (!this.library.list(OWNER).some((entry) => entry.scope === scope && entry.id === id)) return;
    throw new ForgeError("CONFLICT", `The ${scope} stack ${quote(id)} already exists. Choose another id.`);
  }

  /** A cloned repository could link its stack folder to anywhere. The user's own global folder may be a link. */
  private requireStorage(scope: Scope, dir: string): void {
    if (scope === "project") requireInside(this.paths.project, dir);
  }

  folder(scope: Scope): string {
    return join(this.paths.forge[scope], "prompt-stacks");
  }
}
