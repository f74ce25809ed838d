import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { countLevel, type Diagnostic, summarizeDiagnostics } from "../../shared/diagnostics.ts";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { parseSelector, PORTABLE_ID, type Scope } from "../../shared/selector.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { countOf, printable, quote } from "../../shared/text.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { decodeText, readBytes, requireInside } from "../store/files.ts";
import type { Library, StackEntry } from "../store/library.ts";
import { type Resolution, resolveStack } from "../store/resolve.ts";
import { StackVersion } from "../store/stack-version.ts";
import { requireValidId, type StackWriter } from "../store/writer.ts";
import type { Conversion, Identified, ImportRequest } from "./conversion.ts";
import type { ImportKind } from "./recognize.ts";
import { type Draft, type Identity, reportName } from "./sillytavern/draft.ts";

const OWNER = { trusted: true };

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

  async import(
    request: ImportRequest,
    conversion: Conversion,
    check: (resolution: Resolution) => Promise<Diagnostic[]>,
  ): Promise<ImportResult> {
    const upload = await conversion.identifyUpload(request);
    const { kind } = upload;
    const target = kind === "regex" ? this.regexTarget(upload, request) : this.stackTarget(upload, request);
    const { scope, id, existing } = target;
    const into = kind === "regex" ? existing?.version : undefined;
    into?.require();
    const draft = await conversion.convertUpload(
      request,
      identityOf(target),
      into && { text: into.document?.text ?? "", file: into.file },
    );
    const selector = id && `${scope}:${id}`;
    const file = existing?.version.file ?? (id && join(this.store.writer.folder(scope), `${id}.json`));
    // A stack file's own faults are shown under its own name.
    const version = StackVersion.fromText(draft.text, (kind === "stack" ? upload.fileName : file) || undefined);
    const stack = version.require();
    const diagnostics = await check(resolveStack(version));

    const { report } = draft;
    const written = !request.dryRun;
    const reportFile = written && report ? this.reportFile(scope, reportName(id)) : undefined;
    if (written) {
      const earlier = kind === "regex" && existing ? this.report(existing) : undefined;
      this.store.writer.save(selector, draft.text, existing?.version.revision);
      if (reportFile) this.store.writer.writeFile(scope, reportFile, [earlier, report].filter(Boolean).join("\n"));
    }
    const { orders = [], characterId } = draft;
    const exists = existing !== undefined;
    const result = { kind, id, selector, file, written, exists, orders, characterId, report, reportFile, diagnostics };
    return { ...result, summary: summarize(result, upload, stack, draft.notes) };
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

  private stackTarget(upload: Identified, request: ImportRequest): Target {
    const { scope = "project", id } = parseSelector(request.id ?? upload.id);
    requireValidId(id);
    const existing = this.store.library.list(OWNER).find((entry) => entry.scope === scope && entry.id === id);
    if (existing && !request.overwrite && !request.dryRun) {
      const remedy = "Give another id with --id, or replace it with --overwrite.";
      throw new ForgeError("CONFLICT", `The ${scope} stack ${quote(id)} already exists. ${remedy}`);
    }
    return { scope, id, existing };
  }

  private regexTarget({ fileName }: Identified, { into, id, dryRun }: ImportRequest): Target {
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

/** A new stack never activates itself, and one that is replaced keeps its setting. */
function identityOf({ id, existing }: Target): Identity {
  const kept = existing?.version.field("autoActivate");
  return { id, autoActivate: existing ? (typeof kept === "boolean" ? kept : undefined) : false };
}

function summarize(
  result: Omit<ImportResult, "summary">,
  upload: Identified,
  { items, regex }: Stack,
  notes: string[],
): string {
  const { kind, id, file, written, exists, reportFile, diagnostics } = result;
  const enabled = items.filter((item) => item.enabled).length;
  const size = `${countOf(items.length, "item")} (${enabled} enabled), ${countOf(regex?.rules.length ?? 0, "regex rule")}`;
  const place = id ? `${kind === "regex" ? "into" : "as"} "${id}": ${size}` : "into the stack that --into names";
  const hasProblems = countLevel(diagnostics, "error") + countLevel(diagnostics, "warning") > 0;
  const lines = [
    `${written ? "Imported" : "Dry run: would import"} ${upload.fileName} ${place}.`,
    !written && exists && kind !== "regex" && "That stack already exists. Replacing it needs --overwrite.",
    ...notes,
    hasProblems && `Checks: ${summarizeDiagnostics(diagnostics)}.`,
    written && `Stack: ${file}`,
    reportFile && `Report: ${reportFile}`,
    written && !exists && `It is not active. In Pi, /preset use ${id} starts it.`,
  ];
  return printable(lines.filter(Boolean).join("\n"));
}
