import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { type Diagnostic, formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { isRecord, sameJson } from "../../shared/json.ts";
import { formatJson, rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { log } from "../lifecycle/log.ts";
import { type ConfigFile, configFiles, type LayerOwner, type Paths } from "../lifecycle/paths.ts";
import { isDeadLink } from "../lifecycle/project.ts";
import type { Access, Entries, StackEntry } from "./entries.ts";
import { decodeText, readBytes, requireInside, stampOf, writeAtomically } from "./files.ts";
import { JsonDocument } from "./json-document.ts";
import type { Remembered } from "./remembered.ts";
import { checkSchema } from "./schema-check.ts";

const names = z.array(z.string().trim().min(1));
const schema = z.looseObject({ always: names.default([]), cycle: names.optional() });

/** The `always` and the `cycle` of one config file. */
export interface LayerList extends ConfigFile {
  /** Of a broken file, those of its last good version. Absent if nobody can tell. */
  selectors?: string[];
  cycle?: string[];
  diagnostics: Diagnostic[];
  document?: JsonDocument;
}

/** A file outside the project cannot name a stack of the project. */
export function reachOf({ owner }: ConfigFile): Access {
  return { trusted: owner !== "global" };
}

/** The stack that each of a list's names refers to, if any. */
export function layersOf(list: LayerList, entries: Entries): (StackEntry | undefined)[] {
  return (list.selectors ?? []).map((name) => entries.referredTo(name, reachOf(list)));
}

export function faultOf({ diagnostics }: LayerList): string | undefined {
  const error = diagnostics.find(({ level }) => level === "error");
  return error && formatDiagnostic(error);
}

/** Which layers the config files name. */
export class LayerLists {
  private readonly known = new Map<string, { stamp: string; list: LayerList }>();

  constructor(
    private readonly paths: Paths,
    private readonly remembered: Remembered,
  ) {}

  read({ trusted }: Access): LayerList[] {
    return configFiles(this.paths, trusted).map((config) => {
      const [stamp, known] = [existsSync(config.file) ? stampOf(config.file) : "", this.known.get(config.file)];
      const list = stamp && known?.stamp === stamp ? known.list : this.load(config, known?.list);
      this.known.set(config.file, { stamp, list });
      return list;
    });
  }

  of(owner: LayerOwner): LayerList[] {
    return this.read({ trusted: true }).filter((list) => list.owner === owner);
  }

  /** Keeps the file's other settings and its comments. */
  write(list: LayerList, always: string[]): void {
    const { file, owner, document } = list;
    const fault = faultOf(list);
    if (fault) throw new ForgeError("UNPROCESSABLE_CONTENT", `${fault} Mend that first.`);
    if (sameJson(always, list.selectors)) return;
    if (owner !== "global") requireInside(this.paths.project, file);
    mkdirSync(dirname(file), { recursive: true });
    if (owner === "me") this.ignoreInGit(file);
    const text = document
      ? rewriteJsonc(document.text, { ...(document.value as object), always })
      : formatJson({ always });
    writeAtomically(file, text);
    this.known.delete(file);
  }

  private load(config: ConfigFile, last?: LayerList): LayerList {
    const { file } = config;
    const failure = (message: string): Diagnostic => ({ level: "error", code: "bad-config", message, file });
    const broken = (diagnostics: Diagnostic[], bytes?: Buffer): LayerList => {
      // Whatever the encoding, the key's letters are among the bytes of a file that names layers.
      const namesNone = bytes && !/always/i.test(bytes.toString("latin1").replaceAll("\0", ""));
      const kept = [last?.selectors, this.remembered.values.always?.[file]].find((selectors) => selectors?.length);
      return { ...config, diagnostics, selectors: kept ?? (namesNone ? [] : undefined) };
    };
    if (!existsSync(file))
      return isDeadLink(file) ? broken([failure("This is behind a link that leads nowhere.")]) : this.good(config, []);
    let bytes: Buffer | undefined;
    try {
      const document = new JsonDocument(decodeText((bytes = readBytes(file))), file);
      if (document.error) return broken([document.error], bytes);
      const { data, findings } = checkSchema(schema, document.value);
      const diagnostics = [...findings.map((finding) => document.locate(finding)), ...document.duplicateKeys];
      if (!data || !isRecord(document.value)) return broken(diagnostics, bytes);
      return { ...this.good(config, data.always), cycle: data.cycle, diagnostics, document };
    } catch (error) {
      return broken([failure(errorText(error))], bytes);
    }
  }

  private good(config: ConfigFile, selectors: string[]): LayerList {
    const { always } = this.remembered.values;
    try {
      if (!sameJson(always?.[config.file] ?? [], selectors))
        this.remembered.set({ always: { ...always, [config.file]: selectors } });
    } catch (error) {
      log(errorText(error));
    }
    return { ...config, selectors, diagnostics: [] };
  }

  private ignoreInGit(file: string): void {
    const ignore = join(dirname(file), ".gitignore");
    requireInside(this.paths.project, ignore);
    const text = existsSync(ignore) ? readFileSync(ignore, "utf8") : "";
    if (!text.split(/\r?\n/).includes(basename(file)))
      writeAtomically(ignore, `${text.replace(/[^\n]$/, "$&\n")}${basename(file)}\n`);
  }
}
