import { createHash } from "node:crypto";
import { basename } from "node:path";
import { countLevel, type Diagnostic, type Finding, formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { checkStructure } from "../compiler/lint/structure.ts";
import { checkFileSize, decodeText, isFolder, readBytes } from "./files.ts";
import { JsonDocument } from "./json-document.ts";
import { isProfileFile, profileAsStack } from "./profile.ts";
import { checkShape, withSchema1Defaults } from "./shape.ts";

/** UTF-16 and UTF-32 put zero bytes between the letters. */
const spelt = (word: string): string => [...word].join("\\0{0,3}");
const ACTIVATION = new RegExp(`${spelt("autoActivate")}(?!\\W{1,40}${spelt("false")})`, "i");

export function revisionOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

/** The content of a stack file or a draft at one moment, and all that loading found out about it. */
export class StackVersion {
  readonly revision: string;
  /** Absent if the bytes are not text. */
  readonly document?: JsonDocument;
  /** What the file says, in the form of a stack file. */
  readonly value?: unknown;
  /** Present if the fields have the right types, even when other errors keep the stack from loading. */
  readonly shape?: Stack;
  readonly diagnostics: Diagnostic[];
  /** The file could not be read, or names autoActivate in a way that cannot be understood. */
  private readonly mayActivate: boolean = false;

  private constructor(
    readonly file: string,
    read: () => string | Uint8Array,
    /** Where the names of its other files start from. It is `file`, but for a draft that has none yet. */
    readonly place = file,
  ) {
    let content: string | Uint8Array = "";
    try {
      content = read();
      this.document = new JsonDocument(
        typeof content === "string" ? content : decodeText(content),
        file,
        LIMITS.valuesPerStack,
      );
    } catch (error) {
      this.revision = revisionOf(content);
      this.diagnostics = [{ level: "error", code: "unreadable", message: errorText(error), file }];
      // Whatever the encoding, the key's letters are among the bytes. With no bytes, anything may be in the file.
      this.mayActivate = content.length ? ACTIVATION.test(Buffer.from(content).toString("latin1")) : !isFolder(file);
      return;
    }
    this.revision = revisionOf(this.document.text);
    this.mayActivate = ACTIVATION.test(this.document.text);
    const profile = this.isProfile ? profileAsStack(this.document.value, this.stem) : undefined;
    this.value = profile?.value ?? this.document.value;
    if (this.document.error) {
      this.diagnostics = [this.document.error];
      return;
    }
    const isBadProfile = profile?.findings.some(({ level }) => level === "error");
    const { stack, findings = [] } = isBadProfile ? {} : checkShape(this.value, this.stem);
    this.shape = stack;
    this.diagnostics = [
      ...this.locate([...(profile?.findings ?? []), ...findings, ...(stack ? checkStructure(stack) : [])]),
      ...this.document.duplicateKeys,
    ];
  }

  /** `file` is the name to report, where the bytes are kept somewhere else. */
  static read(source: string, file = source): StackVersion {
    return new StackVersion(file, () => readBytes(source));
  }

  static fromText(text: string, file = "draft.json", place?: string): StackVersion {
    checkFileSize(Buffer.byteLength(text));
    return new StackVersion(file, () => Buffer.from(text), place);
  }

  get isProfile(): boolean {
    return isProfileFile(this.file);
  }

  /** The field in which the file names its parents. */
  get parentField(): string {
    return this.isProfile ? "promptStack" : "extends";
  }

  get stem(): string {
    return basename(this.file).replace(/\.json$/i, "");
  }

  /** The stack, if it loads. */
  get stack(): Stack | undefined {
    return countLevel(this.diagnostics, "error") ? undefined : this.shape;
  }

  /** The selectors of the stacks that it extends. */
  get parents(): string[] {
    return [this.shape?.extends ?? []].flat();
  }

  /** What the file gives to a merge. It has no defaults, which would hide what a parent says. */
  get fields(): Record<string, unknown> {
    const value = this.value as Record<string, unknown>;
    return value.extends !== undefined || value.schemaVersion === 2 ? value : withSchema1Defaults(value, this.stem);
  }

  /** What the file says, as far as even a broken one shows it. */
  get autoActivate(): boolean | "unclear" | undefined {
    const flag = this.field("autoActivate");
    if (typeof flag === "boolean") return flag;
    return !this.shape && this.mayActivate ? "unclear" : undefined;
  }

  /** A top-level field, as far as even a broken file shows it. */
  field(name: string): unknown {
    return ownValue(this.value, name);
  }

  require(): Stack {
    if (this.stack) return this.stack;
    throw loadFailure(this.diagnostics);
  }

  locate(findings: Finding[]): Diagnostic[] {
    const { document } = this;
    if (!document) return [];
    const errorsFirst = findings.toSorted((a, b) => Number(b.level === "error") - Number(a.level === "error"));
    return errorsFirst.slice(0, LIMITS.diagnosticsPerStack).map((finding) => {
      const [root, second, third] = finding.path;
      return {
        ...document.locate(finding),
        itemId: root === "items" ? (idAt(this.shape?.items, second) ?? idAt(this.field("items"), second)) : undefined,
        ruleId: root === "regex" ? idAt(ownValue(this.field("regex"), "rules"), third) : undefined,
      };
    });
  }
}

function idAt(list: unknown, index: string | number | undefined): string | undefined {
  const id = Array.isArray(list) && typeof index === "number" ? ownValue(list[index], "id") : undefined;
  return typeof id === "string" ? id : undefined;
}

export function firstError(diagnostics: Diagnostic[]): string {
  const [first, ...others] = diagnostics.filter(({ level }) => level === "error");
  return (first ? formatDiagnostic(first) : "") + (others.length ? ` (and ${others.length} more)` : "");
}

export function loadFailure(diagnostics: Diagnostic[]): ForgeError {
  return new ForgeError("UNPROCESSABLE_CONTENT", `The stack does not load: ${firstError(diagnostics)}`, diagnostics);
}
