import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { countLevel, type Diagnostic, summarizeDiagnostics } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { parseSelector, PORTABLE_ID, type Scope } from "../../shared/selector.ts";
import { countOf, printable, quote } from "../../shared/text.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { decodeText, readBytes, requireInside } from "../store/files.ts";
import type { Library, StackEntry } from "../store/library.ts";
import { StackVersion } from "../store/stack-version.ts";
import { requireValidId, type StackWriter } from "../store/writer.ts";
import {
  type Draft,
  draftFromStack,
  draftFromTavern,
  type DraftOptions,
  draftWithScripts,
  reportName,
} from "./sillytavern/draft.ts";
import { stackIdFor } from "./sillytavern/ids.ts";
import { type ImportKind, recognize, type Recognized, type Upload } from "./recognize.ts";

const OWNER = { trusted: true };

export interface ImportRequest extends Upload, DraftOptions {
  id?: string;
  /** The stack that a file of regex scripts is added to. */
  into?: string;
  dryRun?: boolean;
  overwrite?: boolean;
}

export interface ImportResult {
  kind: ImportKind;
  /** The id, selector and file are empty in a dry run of regex scripts that names no stack. */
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
  diagnostics: Diagnostic[];
}

interface Target {
  scope: Scope;
  id: string;
  existing?: StackEntry;
}

/** Brings files in as stacks, and keeps their reports beside them. */
export class Importer {
  constructor(private readonly store: { paths: Paths; library: Library; writer: StackWriter }) {}

  import(request: ImportRequest, check: (version: StackVersion) => Diagnostic[]): ImportResult {
    const upload = recognize(request);
    const { kind } = upload;
    refuseMisfits(upload, request);
    const target = kind === "regex" ? this.regexTarget(upload, request) : this.stackTarget(upload, request);
    const { scope, id, existing } = target;
    const draft = draftFor(upload, target, request);
    const selector = id && `${scope}:${id}`;
    const file = existing?.version.file ?? (id && join(this.store.writer.folder(scope), `${id}.json`));
    // A stack file's own faults are shown under its own name.
    const version = StackVersion.fromText(draft.text, (kind === "stack" ? upload.fileName : file) || undefined);
    version.require();

    const report = draft.report?.markdown();
    const written = !request.dryRun;
    const reportFile = written && report ? this.reportFile(scope, reportName(id)) : undefined;
    if (written) {
      const earlier = kind === "regex" && existing ? this.report(existing) : undefined;
      this.store.writer.save(selector, draft.text, existing?.version.revision);
      if (reportFile) this.store.writer.writeFile(scope, reportFile, [earlier, report].filter(Boolean).join("\n"));
    }
    const { orders = [], characterId } = draft;
    const exists = existing !== undefined;
    const diagnostics = check(version);
    const result = { kind, id, selector, file, written, exists, orders, characterId, report, reportFile, diagnostics };
    return { ...result, summary: summarize(result, upload, version, draft) };
  }

  report({ scope, version }: StackEntry): string | undefined {
    const name = ownValue(version.field("import"), "report");
    if (typeof name !== "string" || !PORTABLE_ID.test(name)) return undefined;
    const file = this.store.paths.forgeFolders[scope].map((dir) => this.reportFile(scope, name, dir)).find(existsSync);
    return file && decodeText(readBytes(file));
  }

  /** A cloned repository could link a report, or their folder, to anywhere. */
  private reportFile(scope: Scope, name: string, forge = this.store.paths.forge[scope]): string {
    const { paths } = this.store;
    const file = join(forge, "import-reports", name);
    if (scope === "project") requireInside(paths.project, dirname(file));
    requireInside(dirname(file), file);
    return file;
  }

  private stackTarget({ kind, fileName, document }: Recognized, request: ImportRequest): Target {
    const own = kind === "stack" ? ownValue(document.value, "id") : undefined;
    const natural =
      typeof own !== "string" ? stackIdFor(fileName, kind) : PORTABLE_ID.test(own) ? own : stackIdFor(own, kind);
    const { scope = "project", id } = parseSelector(request.id ?? natural);
    requireValidId(id);
    const existing = this.store.library.list(OWNER).find((entry) => entry.scope === scope && entry.id === id);
    if (existing && !request.overwrite && !request.dryRun) {
      const remedy = "Give another id with --id, or replace it with --overwrite.";
      throw new ForgeError("CONFLICT", `The ${scope} stack ${quote(id)} already exists. ${remedy}`);
    }
    return { scope, id, existing };
  }

  private regexTarget({ fileName }: Recognized, { into, id, dryRun }: ImportRequest): Target {
    const selector = into ?? id;
    const { library } = this.store;
    if (selector === undefined && !dryRun)
      throw new ForgeError(
        "BAD_REQUEST",
        `${fileName} holds regex scripts. Name the stack to add them to with --into.`,
      );
    const existing = selector === undefined ? undefined : library.get(selector, OWNER);
    return { scope: existing?.scope ?? "project", id: existing?.id ?? "", existing };
  }
}

/** An option that would have no effect is more likely a mix-up of files. */
function refuseMisfits({ kind, fileName }: Recognized, request: ImportRequest): void {
  const misfits = {
    "--card": request.card && kind !== "preset",
    "--into": request.into !== undefined && kind !== "regex",
    "--set": kind === "regex" && Object.keys(request.set ?? {}).length > 0,
  };
  const [option] = Object.entries(misfits).find(([, isMisfit]) => isMisfit) ?? [];
  if (option)
    throw new ForgeError(
      "BAD_REQUEST",
      `${fileName} is a ${kind} file, to which ${option} does not apply. Leave it out.`,
    );
}

function draftFor(upload: Recognized, { id, existing }: Target, options: DraftOptions): Draft {
  if (upload.kind === "regex")
    return draftWithScripts(upload, existing?.version ?? StackVersion.fromText('{"items":[]}'));
  const kept = existing?.version.field("autoActivate");
  const identity = { id, autoActivate: existing ? (typeof kept === "boolean" ? kept : undefined) : false };
  return (upload.kind === "stack" ? draftFromStack : draftFromTavern)(upload, identity, options);
}

function summarize(
  result: Omit<ImportResult, "summary">,
  upload: Recognized,
  version: StackVersion,
  draft: Draft,
): string {
  const { kind, id, file, written, exists, reportFile, diagnostics } = result;
  const { items, regex } = version.require();
  const enabled = items.filter((item) => item.enabled).length;
  const size = `${countOf(items.length, "item")} (${enabled} enabled), ${countOf(regex?.rules.length ?? 0, "regex rule")}`;
  const place = id ? `${kind === "regex" ? "into" : "as"} "${id}": ${size}` : "into the stack that --into names";
  const hasProblems = countLevel(diagnostics, "error") + countLevel(diagnostics, "warning") > 0;
  const lines = [
    `${written ? "Imported" : "Dry run: would import"} ${upload.fileName} ${place}.`,
    !written && exists && kind !== "regex" && "That stack already exists. Replacing it needs --overwrite.",
    ...(draft.report?.summary() ?? []),
    hasProblems && `Checks: ${summarizeDiagnostics(diagnostics)}.`,
    written && `Stack: ${file}`,
    reportFile && `Report: ${reportFile}`,
    written && !exists && `It is not active. In Pi, /preset use ${id} starts it.`,
  ];
  return printable(lines.filter(Boolean).join("\n"));
}
