import { type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { Diagnostic, Finding } from "../../shared/diagnostics.ts";
import { formatPath, type JsonPath } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { quote } from "../../shared/text.ts";

const OPTIONS = { allowTrailingComma: true };

const SYNTAX_MESSAGES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: "A key in double quotes must come here.",
  ValueExpected: "A value must come here.",
  ColonExpected: "A colon is missing here.",
  CommaExpected: "A comma is missing before this.",
  CloseBraceExpected: "A closing } is missing.",
  CloseBracketExpected: "A closing ] is missing.",
  EndOfFileExpected: "There is text after the closing brace. Remove it.",
  UnexpectedEndOfComment: "This comment is never closed. Add */.",
  UnexpectedEndOfString: "This text has no closing quote on its line. Add one, and write line breaks as \\n.",
  InvalidEscapeCharacter: "This text has a backslash that JSON does not know. Write each backslash as \\\\.",
  InvalidUnicode: "This text has a \\u without four hex digits. Write each backslash as \\\\.",
  InvalidCharacter: "This text has a raw tab or control character. Write a tab as \\t.",
};

/** Ends the reading of a text that is past a limit. */
class Refused extends Error {}

/** Of a key that appears twice, the last counts. */
function childAt(node: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === "number") return node?.children?.[step];
  return node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
}

/** JSON with comments and trailing commas, which can say where each of its values stands. */
export class JsonDocument {
  /** As much as could be read, even when the text is broken. */
  value: unknown;
  /** The first syntax error. Later ones only follow from it. */
  error?: Diagnostic;
  readonly duplicateKeys: Diagnostic[] = [];
  private tree?: Node;
  private lineStarts?: number[];

  constructor(
    readonly text: string,
    readonly file?: string,
    private readonly maxValues = LIMITS.valuesPerFile,
  ) {
    try {
      this.checkLines();
      this.read();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
    }
  }

  locate({ level, code, message, path, span }: Finding): Diagnostic {
    const node = this.nearestNode(path);
    const offset = node?.type === "string" && span ? this.offsetInString(node, span.start) : (node?.offset ?? 0);
    return { level, code, message, ...this.position(offset), path: formatPath(path) || undefined, span };
  }

  /** The text with a top-level key renamed where it stands, so that its comments stay. */
  withKeyRenamed(key: string, name: string): string {
    const keyNode = this.nearestNode([key])?.parent?.children?.[0];
    if (!keyNode) return this.text;
    return this.text.slice(0, keyNode.offset) + JSON.stringify(name) + this.text.slice(keyNode.offset + keyNode.length);
  }

  /** The parser's time and memory grow with these, far more than with plain text. */
  private checkLines(): void {
    const mark = /\r\n?|\n|\\[^u]/g;
    for (let count = 0; mark.test(this.text); count++) {
      if (count < LIMITS.linesPerFile) continue;
      const message = `The file has more line breaks and escapes than the limit of ${LIMITS.linesPerFile.toLocaleString("en")}.`;
      this.error = { level: "error", code: "size-limit", message, file: this.file };
      throw new Refused();
    }
  }

  private read(): void {
    const open: (unknown[] | Record<string, unknown>)[] = [];
    let key = "";
    let values = 0;
    const count = (offset: number): void => {
      if (++values <= this.maxValues) return;
      this.fail(
        "size-limit",
        `The JSON has more values than the limit of ${this.maxValues.toLocaleString("en")}.`,
        offset,
      );
      throw new Refused();
    };
    const add = (value: unknown, offset: number): void => {
      count(offset);
      const parent = open.at(-1);
      if (Array.isArray(parent)) parent.push(value);
      else if (!parent) this.value ??= value;
      // A plain assignment would treat the key __proto__ as the prototype.
      else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
    };
    const begin = (container: (typeof open)[number], offset: number): void => {
      add(container, offset);
      if (open.push(container) <= LIMITS.nesting) return;
      this.fail("nesting-limit", `The JSON is nested deeper than the limit of ${LIMITS.nesting}.`, offset);
      throw new Refused();
    };
    const onObjectProperty = (name: string, offset: number): void => {
      key = name;
      if (!Object.hasOwn(open.at(-1) ?? {}, name) || this.duplicateKeys.length >= LIMITS.diagnosticsPerStack) return;
      const message = `${quote(name)} appears twice, and only this one counts. Remove one.`;
      this.duplicateKeys.push({ level: "warning", code: "duplicate-key", message, ...this.position(offset) });
    };
    visit(
      this.text,
      {
        onObjectProperty,
        onLiteralValue: add,
        onObjectBegin: (offset) => begin({}, offset),
        onArrayBegin: (offset) => begin([], offset),
        onObjectEnd: () => void open.pop(),
        onArrayEnd: () => void open.pop(),
        onError: (code, offset, length) => {
          if (!this.error)
            this.fail("json-syntax", this.syntaxMessage(printParseErrorCode(code), offset, length), offset);
          count(offset);
        },
      },
      OPTIONS,
    );
  }

  private syntaxMessage(code: keyof typeof SYNTAX_MESSAGES, offset: number, length: number): string {
    if (!this.text.trim()) return "The file is empty.";
    const found = this.text.slice(offset, offset + length);
    if (found.includes("\0")) return "The file is not UTF-8 text. Save it again with the encoding UTF-8.";
    if (found.startsWith("```")) return "This is a Markdown code fence. Remove it, and the one that closes it.";
    const shown = quote(found).replace(
      /[^\S ]|\p{Cf}/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const remedy = /^[\w-]+$/.test(found)
      ? "Write a number, true, false, or text in double quotes."
      : "Use straight double quotes and plain spaces.";
    return SYNTAX_MESSAGES[code] ?? `${shown} is not JSON. ${remedy}`;
  }

  private fail(code: string, message: string, offset: number): void {
    this.error ??= { level: "error", code, message, ...this.position(offset) };
  }

  /** A missing value is reported at the object that lacks it. */
  private nearestNode(path: JsonPath): Node | undefined {
    this.tree ??= parseTree(this.text, [], OPTIONS);
    let node = this.tree;
    for (const step of path) {
      const child = childAt(node, step);
      if (!child) break;
      node = child;
    }
    return node;
  }

  private offsetInString(node: Node, index: number): number {
    let offset = node.offset + 1;
    for (let passed = 0; passed < index; passed++) {
      offset += this.text[offset] !== "\\" ? 1 : this.text[offset + 1] === "u" ? 6 : 2;
    }
    return offset;
  }

  private position(offset: number): Pick<Diagnostic, "file" | "line" | "column"> {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    const line = this.lineStarts.findLastIndex((start) => start <= offset);
    return { file: this.file, line: line + 1, column: offset - (this.lineStarts[line] ?? 0) + 1 };
  }
}
