import { isRecord, type JsonPath, ownValue, sameJson } from "../../shared/json.ts";
import { formerIndex, parseJsonc, rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { type StackFile, stackSchema } from "../../shared/stack-schema.ts";

/** Forms can show a stack with missing or out-of-range values, but not one with text where a list belongs. */
function fitsForms(value: unknown): value is StackFile {
  if (!Array.isArray(ownValue(value, "items")) && !(ownValue(value, "id") ?? ownValue(value, "extends"))) return false;
  const parents = [ownValue(value, "extends") ?? []].flat();
  if (parents.some((parent) => typeof parent !== "string")) return false;
  const issues = stackSchema.safeParse(value, { reportInput: true }).error?.issues ?? [];
  // Early files have numbers for ids.
  const isNumericId = (path: PropertyKey[], input: unknown): boolean =>
    path.at(-1) === "id" && typeof input === "number";
  return issues.every(
    (issue) =>
      issue.code !== "invalid_type" ||
      issue.expected === "int" ||
      issue.input === undefined ||
      isNumericId(issue.path, issue.input),
  );
}

function readStack(text: string): StackFile | undefined {
  try {
    const value = parseJsonc(text);
    return fitsForms(value) ? value : undefined;
  } catch {
    // Nested too deeply to parse. The daemon's check names the limit.
    return undefined;
  }
}

/** New texts for the files that blocks name, by absolute path. `base` is what each replaces, and absent for a new file. */
export type FileEdits = Record<string, { text: string; base?: string }>;

interface Edit {
  /** `undefined` removes the key, and the objects that this leaves empty. */
  value: unknown;
  /** The value that a missing key stands for. An edit that means what the text said keeps the text's way to say it. */
  unset?: unknown;
}

/** A copy of `owner` with one value replaced. `original` is the same part of the text that the draft started from. */
function edited(owner: unknown, original: unknown, [step, ...rest]: JsonPath, edit: Edit): unknown {
  const { value, unset } = edit;
  if (step === undefined) return unset !== undefined && sameJson(value ?? unset, original ?? unset) ? original : value;
  if (typeof step === "number") {
    const list = owner as unknown[];
    const former = (original as unknown[] | undefined)?.[formerIndex(list[step]) ?? -1];
    return list.with(step, edited(list[step], former, rest, former ? edit : { value }) ?? {});
  }
  const child = edited(ownValue(owner, step), ownValue(original, step), rest, edit);
  const copy = { ...(isRecord(owner) ? owner : {}), [step]: child };
  if (child === undefined) delete copy[step];
  return Object.keys(copy).length || sameJson(copy, original) ? copy : undefined;
}

/**
 * A stack at one moment of editing, both as text and as data. It never changes, so undo is a list of these.
 * Its text is the last one that the user or the disk gave, plus the net change, so a detour leaves no trace.
 * Whichever form an edit did not give is worked out when it is first asked for, never on each key.
 */
export class Draft {
  private constructor(
    private readonly origin: Draft | undefined,
    private written?: string,
    private parsed?: { stack?: StackFile },
    readonly files: FileEdits = {},
  ) {}

  static fromText(text: string): Draft {
    return new Draft(undefined, text);
  }

  /** A draft that was kept as text. If the forms made it from `origin`, it goes on from there. */
  static resumed(text: string, origin: string): Draft {
    const plain = Draft.fromText(text);
    const stack = plain.stack && (JSON.parse(JSON.stringify(plain.stack)) as StackFile);
    const continued = new Draft(Draft.fromText(origin), undefined, { stack });
    return stack && continued.text === text ? continued : plain;
  }

  get text(): string {
    return (this.written ??= rewriteJsonc(this.origin?.text ?? "", this.stack));
  }

  /** Undefined if only the raw JSON can be edited. */
  get stack(): StackFile | undefined {
    return (this.parsed ??= { stack: readStack(this.text) }).stack;
  }

  with(path: JsonPath, value: unknown, unset?: unknown): Draft {
    if (!this.stack) return this;
    const origin = this.origin ?? this;
    const stack = edited(this.stack, origin.stack, path, { value, unset }) as StackFile;
    return new Draft(origin, undefined, { stack }, this.files);
  }

  withFiles(files: FileEdits = {}): Draft {
    return new Draft(this.origin, this.written, this.parsed, files);
  }
}
