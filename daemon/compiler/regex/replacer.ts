import { errorText, ForgeError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Piece } from "../../../shared/plan.ts";
import type { Rule } from "../../../shared/stack-schema.ts";
import { countOf } from "../../../shared/text.ts";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export const REFERENCE = /\$(?:[$&`']|\d\d?|<[^>]*>)/g;

/** Why a pattern does not compile, if it does not. */
export function patternFault(pattern: string, flags: string): string | undefined {
  try {
    new RegExp(pattern, flags);
    return undefined;
  } catch (error) {
    return errorText(error).split(": ").at(-1);
  }
}

/** Finds what one rule does to a text. */
export class Replacer {
  private readonly regex: RegExp;

  constructor(private readonly rule: Rule) {
    this.regex = new RegExp(rule.pattern, rule.flags.includes("g") ? rule.flags : `${rule.flags}g`);
  }

  edits(text: string): Edit[] {
    const offset = this.searchStart(text);
    const edits: Edit[] = [];
    let growth = 0;
    for (const match of text.slice(offset).matchAll(this.regex)) {
      const start = offset + match.index;
      const edit = { start, end: start + match[0].length, text: this.replacement(match) };
      edits.push(edit);
      if ((growth += edit.text.length - match[0].length) > LIMITS.outputChars) throw tooMuchText(this.rule);
      if (!this.rule.flags.includes("g")) break;
    }
    return edits;
  }

  private searchStart(text: string): number {
    const cut = Math.max(text.length - (this.rule.maxChars ?? Infinity), 0);
    const splitsPair = (text.codePointAt(cut - 1) ?? 0) > 0xffff;
    return splitsPair ? cut - 1 : cut;
  }

  /** JavaScript's replacement syntax, plus `$0`, with trimStrings taken out of whatever is inserted. */
  private replacement(match: RegExpExecArray): string {
    const trims = this.rule.trimStrings ?? [];
    const insert = (text = ""): string => trims.reduce((rest, trim) => rest.replaceAll(trim, ""), text);
    return this.rule.replace.replace(REFERENCE, (reference) => {
      const name = reference.slice(1);
      if (name === "$") return "$";
      if (name === "&" || name === "0") return insert(match[0]);
      if (name === "`") return match.input.slice(0, match.index);
      if (name === "'") return match.input.slice(match.index + match[0].length);
      if (name.startsWith("<")) return match.groups ? insert(match.groups[name.slice(1, -1)]) : reference;
      if (trims.length) return name.startsWith("0") ? reference : insert(match[Number(name)]);
      const digits = [name, name.charAt(0)].find((number) => Number(number) > 0 && Number(number) < match.length);
      return digits ? insert(match[Number(digits)]) + name.slice(digits.length) : reference;
    });
  }
}

export function tooMuchText(rule: Rule): ForgeError {
  const limit = countOf(LIMITS.outputChars, "character");
  return new ForgeError("PAYLOAD_TOO_LARGE", `Regex rule "${rule.id}" adds more than the limit of ${limit}.`);
}

export function applyEdits(text: string, edits: Edit[]): string {
  const kept = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return kept.join("") + text.slice(edits.at(-1)?.end ?? 0);
}

/** Edits the text that the pieces make together. A replacement belongs to the piece in which its match starts. */
export function editPieces(pieces: Piece[], edits: Edit[], ruleId: string): Piece[] {
  let start = 0;
  let next = 0;
  let removedUpTo = 0;
  return pieces.map((piece, index) => {
    const end = start + piece.text.length;
    const own: Edit[] = removedUpTo > start ? [{ start: 0, end: removedUpTo - start, text: "" }] : [];
    for (let edit = edits[next]; edit && (edit.start < end || index === pieces.length - 1); edit = edits[++next]) {
      own.push({ start: edit.start - start, end: edit.end - start, text: edit.text });
      removedUpTo = edit.end;
    }
    start = end;
    const text = applyEdits(piece.text, own);
    return text === piece.text ? piece : { ...piece, text, rules: [...(piece.rules ?? []), ruleId] };
  });
}
