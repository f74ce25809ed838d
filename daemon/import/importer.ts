import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { countLevel, type Diagnostic, summarizeDiagnostics } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { parseSelector, PORTABLE_ID, type Scope } from "../../shared/selector.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { countOf, listOf, printable, quote } from "../../shared/text.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { OWNER } from "../store/entries.ts";
import { decodeText, readBytes, requireInside } from "../store/files.ts";
import type { Library, StackEntry } from "../store/library.ts";
import { bookFile, namedBooks } from "../store/lorebooks.ts";
import { requireLoaded, type Resolution, resolveStack, standsAlone } from "../store/resolve.ts";
import { StackVersion } from "../store/stack-version.ts";
import { requireValidId, type StackWriter } from "../store/writer.ts";
import type { Conversion, Identified, ImportRequest } from "./conversion.ts";
import { type ImportKind, joinsStack } from "./recognize.ts";
import { type Draft, type Identity, type Parent, reportName } from "./sillytavern/draft.ts";

export interface ImportResult {
  kind: ImportKind | "agents" | "rules";
  /** The id, selector and file are empty in a dry run of what joins a stack, if it names none. */
  id: string;
  selector: string;
  file: string;
  written: boolean;
  exists: boolean;
  orders: NonNullable<Draft["orders"]>;
  characterId?: number;
  /** Plain text for a terminal. */
  summary: string;
  /** Markdown. */
  report?: string;
  reportFile?: string;
  /** The book that came along. `replaces`: another one has, or had, its name. */
  lorebook?: { name: string; file: string; entries: number; replaces: boolean };
  /** Of other tools' files: each stack that is written, the one that gets the rules last. */
  stacks?: { id: string; selector: string; file: string; exists: boolean; reportFile?: string }[];
  /** How many agents and rules those files hold. */
  counts?: { agents: number; rules: number };
  diagnostics: Diagnostic[];
}

export interface ImportStore {
  paths: Paths;
  library: Library;
  writer: StackWriter;
}

interface Target {
  scope: Scope;
  id: string;
  existing?: StackEntry;
}

/** Brings files in as stacks, and keeps their reports beside them. */
export class Importer {
  constructor(private readonly store: ImportStore) {}

  async import(
    request: ImportRequest,
    conversion: Conversion,
    check: (resolution: Resolution) => Promise<Diagnostic[]>,
  ): Promise<ImportResult> {
    const upload = await conversion.identifyUpload(request);
    const { kind } = upload;
    const target = joinsStack(kind)
      ? this.joinedTarget(upload, request)
      : this.stackTarget(request.id ?? upload.id, request);
    const { scope, id, existing } = target;
    const into = joinsStack(kind) ? existing?.version : undefined;
    into?.require();
    const whole = existing && into?.parents.length ? requireLoaded(existing.resolution).stack : undefined;
    const draft = await conversion.convertUpload(
      request,
      identityOf(target),
      into && {
        text: into.document?.text ?? "",
        file: into.file,
        whole: whole && { items: whole.items, mode: whole.mode },
      },
      request.extends === undefined ? undefined : this.parentOf(target, request.extends),
    );
    const selector = id && `${scope}:${id}`;
    const file = existing?.version.file ?? (id && join(this.store.writer.folder(scope), `${id}.json`));
    // A stack file's own faults are shown under its own name.
    const version = StackVersion.fromText(draft.text, (kind === "stack" ? upload.fileName : file) || undefined);
    const stack = version.require();
    const place = { id: selector || undefined, text: draft.text };
    const book = draft.book && {
      ...draft.book,
      file: bookFile(file || this.store.library.draft(place, OWNER).version.file, draft.book.name),
    };
    const isBookTaken =
      book !== undefined && existsSync(book.file) && !readBytes(book.file).equals(Buffer.from(book.text));
    const readers = isBookTaken ? this.readersOf(book.file, file) : [];
    if (readers.length && kind !== "lorebook") {
      const message = `${listOf(readers, "and")} would get this card's lore in place of the lorebook ${quote(book?.name)}. Give another id with --id.`;
      throw new ForgeError("CONFLICT", message);
    }
    if (readers.length) draft.notes.push(`The lorebook that it replaces is also used by ${listOf(readers, "and")}.`);
    if (isBookTaken && !request.overwrite && !request.dryRun) {
      const remedy = kind === "lorebook" ? "Rename the file" : "Give another id with --id";
      throw new ForgeError(
        "CONFLICT",
        `Another lorebook ${quote(book.name)} already exists. ${remedy}, or replace it with --overwrite.`,
      );
    }
    const files = book && { [book.file]: book.text };
    const diagnostics = await check(
      standsAlone(version) ? resolveStack(version) : this.store.library.resolve({ ...place, files }, OWNER),
    );

    const { report } = draft;
    const written = !request.dryRun;
    const reportFile = written && report ? this.reportFile(scope, reportName(id)) : undefined;
    if (written) {
      const earlier = joinsStack(kind) && existing ? this.report(existing) : undefined;
      if (book) this.store.writer.writeFile(scope, book.file, book.text);
      this.store.writer.save(selector, draft.text, existing?.version.revision);
      if (reportFile) this.store.writer.writeFile(scope, reportFile, [earlier, report].filter(Boolean).join("\n"));
    }
    const { orders = [], characterId } = draft;
    const lorebook = book && { name: book.name, file: book.file, entries: book.entries, replaces: isBookTaken };
    const exists = existing !== undefined;
    const result = {
      kind,
      id,
      selector,
      file,
      written,
      exists,
      orders,
      characterId,
      report,
      reportFile,
      diagnostics,
      lorebook,
    };
    return { ...result, summary: summarize(result, upload, stack, draft.notes) };
  }

  report({ scope, version }: StackEntry): string | undefined {
    const name = ownValue(version.field("import"), "report");
    if (typeof name !== "string" || !PORTABLE_ID.test(name)) return undefined;
    const file = this.store.paths.forgeFolders[scope].map((dir) => this.reportFile(scope, name, dir)).find(existsSync);
    return file && decodeText(readBytes(file));
  }

  /** A cloned repository could link a report, or their folder, to anywhere. */
  reportFile(scope: Scope, name: string, forge = this.store.paths.forge[scope]): string {
    const { paths } = this.store;
    const file = join(forge, "import-reports", name);
    if (scope === "project") requireInside(paths.project, dirname(file));
    requireInside(dirname(file), file);
    return file;
  }

  stackTarget(selector: string, request: ImportRequest): Target {
    const { scope = "project", id } = parseSelector(selector);
    requireValidId(id);
    const existing = this.store.library.list(OWNER).find((entry) => entry.scope === scope && entry.id === id);
    if (existing && !request.overwrite && !request.dryRun) {
      const remedy = "Give another id with --id, or replace it with --overwrite.";
      throw new ForgeError("CONFLICT", `The ${scope} stack ${quote(id)} already exists. ${remedy}`);
    }
    return { scope, id, existing };
  }

  private readersOf(book: string, besides: string): string[] {
    const others = this.store.library.list(OWNER).filter(({ version }) => version.file !== besides);
    return others.flatMap(({ selector, version }) =>
      namedBooks(version).some(({ file }) => file === book) ? selector : [],
    );
  }

  private parentOf({ scope, existing }: Target, selector: string): Parent {
    const parent = this.store.library.get(selector, OWNER);
    const refuse = (message: string): never => {
      throw new ForgeError("BAD_REQUEST", message);
    };
    if (parent.selector === existing?.selector)
      refuse(`${quote(parent.id)} cannot extend itself. Give another id with --id.`);
    if (scope === "global" && parent.scope === "project")
      refuse(
        `A global stack cannot extend the project's ${quote(parent.id)}. Import the preset as a global stack too.`,
      );
    return { selector, stack: { ...requireLoaded(parent.resolution).stack, $lorebooks: undefined } };
  }

  private joinedTarget({ kind, fileName }: Identified, { into, id, dryRun }: ImportRequest): Target {
    const selector = into ?? id;
    const { library } = this.store;
    if (selector === undefined && !dryRun)
      throw new ForgeError(
        "BAD_REQUEST",
        kind === "regex"
          ? `${fileName} holds regex scripts. Name the stack to add them to with --into.`
          : `${fileName} is a lorebook. Name the stack to add it to with --into.`,
      );
    const existing = selector === undefined ? undefined : library.get(selector, OWNER);
    return { scope: existing?.scope ?? "project", id: existing?.id ?? "", existing };
  }
}

/** A new stack never activates itself, and one that is replaced keeps its setting. */
export function identityOf({ id, existing }: Target): Identity {
  const kept = existing?.version.field("autoActivate");
  return { id, autoActivate: existing ? (typeof kept === "boolean" ? kept : undefined) : false };
}

function summarize(
  result: Omit<ImportResult, "summary">,
  upload: Identified,
  { items, regex }: Stack,
  notes: string[],
): string {
  const { id, file, written, exists, reportFile, diagnostics, lorebook } = result;
  const { kind } = upload;
  const enabled = items.filter((item) => item.enabled).length;
  const size = `${countOf(items.length, "item")} (${enabled} enabled), ${countOf(regex?.rules.length ?? 0, "regex rule")}`;
  const place = id ? `${joinsStack(kind) ? "into" : "as"} "${id}": ${size}` : "into the stack that --into names";
  const hasProblems = countLevel(diagnostics, "error") + countLevel(diagnostics, "warning") > 0;
  const lines = [
    `${written ? "Imported" : "Dry run: would import"} ${upload.fileName} ${place}.`,
    !written && exists && !joinsStack(kind) && "That stack already exists. Replacing it needs --overwrite.",
    !written && lorebook?.replaces && "Another lorebook has that name. Replacing it needs --overwrite.",
    ...notes,
    hasProblems && `Checks: ${summarizeDiagnostics(diagnostics)}.`,
    written && `Stack: ${file}`,
    lorebook && `Lorebook of ${lorebook.entries} ${lorebook.entries === 1 ? "entry" : "entries"}: ${lorebook.file}`,
    reportFile && `Report: ${reportFile}`,
    written && !exists && `It is not active. In Pi, /preset use ${id} starts it.`,
  ];
  return printable(lines.filter(Boolean).join("\n"));
}
