import { bodyOf } from "../../shared/block-file.ts";
import type { Diagnostic, Finding } from "../../shared/diagnostics.ts";
import { isRecord, type JsonPath, ownValue } from "../../shared/json.ts";
import { type Fields, merge, pathIn } from "../../shared/merge.ts";
import { type ItemHome, OWN_FIELDS, type Stack } from "../../shared/stack-schema.ts";
import { checkStructure } from "../compiler/lint/structure.ts";
import { booksOf, parseBook } from "./lorebooks.ts";
import { checkShape } from "./shape.ts";
import { type Part, pathOfFile, type Whole } from "./whole.ts";

type Syntax = Pick<ItemHome, "schemaVersion" | "syntax">;

/** A place in one of a stack's files. */
export interface Origin {
  part: Part;
  path: JsonPath;
}

function valuesField({ schemaVersion }: Syntax): "parameters" | "variables" {
  return schemaVersion === 2 ? "parameters" : "variables";
}

/** One stack, made of a whole's files. It can say where each of its values was written. */
export class Assembly {
  readonly stack?: Stack;
  readonly diagnostics: Diagnostic[] = [];
  /** What the files say together, before defaults and the texts of files are filled in. */
  merged: Fields = {};
  private readonly files: (Part & { fields: Fields; syntax: Syntax })[] = [];
  /** The text file of each block that has one, by the block's index. */
  private readonly textFiles = new Map<number, string>();

  constructor(private readonly whole: Whole) {
    for (const part of whole.parts) this.add(part, part === whole.parts.at(-1));
    if (this.diagnostics.length) return;
    const { items = [], ...rest } = this.merged;
    const file: Fields = { ...rest, items: (items as Fields[]).map((item, index) => this.withText(item, index)) };
    const syntaxes = this.files.map(({ syntax }) => syntax);
    const own = syntaxes.at(-1) ?? { schemaVersion: 1 };
    const isMixed = syntaxes.some(({ schemaVersion }) => schemaVersion !== own.schemaVersion);
    if (isMixed) delete file[valuesField(own) === "parameters" ? "variables" : "parameters"];
    const { stack, findings } = checkShape({ ...file, schemaVersion: own.schemaVersion, extends: undefined }, "");
    // One file may allow what another denies.
    const structure = stack ? checkStructure(stack).filter(({ code }) => code !== "mixed-policy") : [];
    this.diagnostics.push(...this.locate([...findings, ...structure]));
    this.stack = stack && this.withBooks(this.withHomes(stack));
  }

  /** The files that give a value at this path, in the order of the merge. */
  originsOf(path: JsonPath): Origin[] {
    return this.places(path).filter((place) => place.path.length === path.length);
  }

  /** The absolute path of the file that holds a block's text. */
  textFileOf(index: number): string | undefined {
    return this.textFiles.get(index);
  }

  locate(findings: Finding[]): Diagnostic[] {
    const placed = findings.map((finding) => {
      const [root, index, field] = finding.path;
      const textFile = root === "items" && field === "content" ? this.textFiles.get(Number(index)) : undefined;
      const wanted = textFile ? ["items", Number(index), "file"] : finding.path;
      const nearest = this.places(wanted).reduce((best, it) => (it.path.length < best.path.length ? best : it));
      const path = [...nearest.path, ...wanted.slice(nearest.path.length)];
      return { finding: { ...finding, path }, version: nearest.part.version, textFile };
    });
    return placed.flatMap(({ finding, version, textFile }) =>
      version.locate([finding]).map((found) => (textFile ? { ...found, ...this.inText(textFile, finding) } : found)),
    );
  }

  private add(part: Part, isOwn: boolean): void {
    const { fields: written, shape, parents } = part.version;
    const given = isOwn ? { ...written, id: shape?.id } : written;
    const fields = Object.fromEntries(Object.entries(given).filter(([key]) => isOwn || !OWN_FIELDS.includes(key)));
    const findings: Finding[] = [];
    this.merged = merge(this.merged, fields, findings) as Fields;
    // A parent that stands alone was not written for the ones before it.
    if (parents.length) this.diagnostics.push(...part.version.locate(findings));
    const { schemaVersion, syntax } = "schemaVersion" in fields ? fields : this.merged;
    this.files.push({ ...part, fields, syntax: { schemaVersion: schemaVersion === 2 ? 2 : 1, syntax } as Syntax });
  }

  private places(path: JsonPath): Origin[] {
    return this.files.map((part) => ({ part, path: pathIn(part.fields, this.merged, path) }));
  }

  private writerOf(index: number, field: string): (typeof this.files)[number] | undefined {
    return this.files.findLast(({ fields }) => pathIn(fields, this.merged, ["items", index, field]).length === 3);
  }

  private withText(item: Fields, index: number): Fields {
    const writer = typeof item.file === "string" && item.content === undefined && this.writerOf(index, "file");
    const file = writer && pathOfFile(writer.version, String(item.file));
    const text = file && this.whole.texts[file];
    if (!file || typeof text !== "string") return item;
    this.textFiles.set(index, file);
    return { ...item, content: bodyOf(text).body, template: item.template ?? false };
  }

  /** Schema 1's variables and schema 2's parameters are one set of values, which every item reads in its own syntax. */
  private withHomes(stack: Stack): Stack {
    const isOwn = ({ schemaVersion, syntax }: Syntax): boolean =>
      schemaVersion === stack.schemaVersion && syntax === stack.syntax;
    if (this.files.every(({ syntax }) => isOwn(syntax))) return stack;
    const sets = this.files.map(({ fields, syntax }) => ownValue(fields, valuesField(syntax))).filter(isRecord);
    const values = Object.fromEntries(sets.flatMap((set) => Object.entries(set)));
    const foreign = this.files.flatMap(({ syntax }) => (isOwn(syntax) ? [] : [syntax]));
    const homes = new Map<unknown, ItemHome>(foreign.map((it) => [it, { ...it, [valuesField(it)]: values }]));
    const items = stack.items.map((item, index) => {
      const $home = homes.get(this.writerOf(index, this.textFiles.has(index) ? "file" : "content")?.syntax);
      return $home ? { ...item, $home } : item;
    });
    return { ...stack, items, [valuesField(stack)]: values };
  }

  private withBooks(stack: Stack): Stack {
    const files = booksOf(this.files);
    const $lorebooks = [...files].flatMap(([name, file]) => {
      const entries = parseBook(this.whole.texts[file] ?? "", file);
      if (Array.isArray(entries)) return { name, entries };
      this.diagnostics.push(entries);
      return [];
    });
    return files.size ? { ...stack, $lorebooks } : stack;
  }

  private inText(file: string, { span }: Finding): Pick<Diagnostic, "file" | "line" | "column"> {
    const { lead, body } = bodyOf(this.whole.texts[file] ?? "");
    const lines = (lead + body.slice(0, span?.start ?? 0)).split("\n");
    return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }
}
