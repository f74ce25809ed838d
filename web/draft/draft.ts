import { getNodeValue, type ParseError, parseTree } from "jsonc-parser";
import { isRecord, type JsonPath, ownValue } from "../../shared/json.ts";
import { rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { type StackFile, stackSchema } from "../../shared/stack-schema.ts";

/** Forms can show a stack with missing or out-of-range values, but not one with text where a list belongs. */
function fitsForms(value: unknown): value is StackFile {
  if (!Array.isArray(ownValue(value, "items"))) return false;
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
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const value: unknown = tree && !errors.length ? getNodeValue(tree) : undefined;
    return fitsForms(value) ? value : undefined;
  } catch {
    // Nested too deeply to parse. The daemon's check names the limit.
    return undefined;
  }
}

/** A copy with one value replaced. `undefined` removes its key, and the objects that this leaves empty. */
function withValue(owner: unknown, [step, ...rest]: JsonPath, value: unknown): unknown {
  if (step === undefined) return value;
  if (typeof step === "number") {
    const list = owner as unknown[];
    return list.with(step, withValue(list[step], rest, value) ?? {});
  }
  const child = withValue(ownValue(owner, step), rest, value);
  const copy = { ...(isRecord(owner) ? owner : {}), [step]: child };
  if (child === undefined) delete copy[step];
  return Object.keys(copy).length ? copy : undefined;
}

/**
 * A stack at one moment of editing, both as text and as data. It never changes, so undo is a list of these.
 * Whichever form an edit did not give is worked out when it is first asked for, never on each key.
 */
export class Draft {
  private constructor(
    /** The text, or while `isWritten` is false an earlier one, whose comments and layout are to be kept. */
    private source: string,
    private isWritten: boolean,
    private parsed?: { stack?: StackFile },
  ) {}

  static fromText(text: string): Draft {
    return new Draft(text, true);
  }

  get text(): string {
    if (!this.isWritten) this.source = rewriteJsonc(this.source, this.stack);
    this.isWritten = true;
    return this.source;
  }

  /** Undefined if only the raw JSON can be edited. */
  get stack(): StackFile | undefined {
    return (this.parsed ??= { stack: readStack(this.source) }).stack;
  }

  with(path: JsonPath, value: unknown): Draft {
    if (!this.stack) return this;
    return new Draft(this.source, false, { stack: withValue(this.stack, path, value) as StackFile });
  }
}
