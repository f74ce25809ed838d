import type { Span } from "../../../../shared/diagnostics.ts";
import { SHORTHAND_NAME, SHORTHAND_OPERATOR } from "./variables.ts";

/** A macro as it is written, with its arguments not yet parsed. */
export interface Tag extends Span {
  name: string;
  flags: string;
  args: Span[];
}

const NAMED = /^\s*((?:(?:[!?~#>]|\/(?!\/(?!\/\s*$)))\s*)*)(\/\/|[A-Za-z][\w-]*(?=[\s:]|$))/;
const SHORTHAND = new RegExp(String.raw`^\s*(${SHORTHAND_NAME})\s*(?:(${SHORTHAND_OPERATOR})|$)`);
const OLD_TIME = /^time_(?=UTC[+-]\d+$)/i;

/** Finds the macros in one text. Braces are paired first, so that the work is linear however many are left open. */
export class Scanner {
  private readonly closers = new Map<number, number>();

  constructor(private readonly source: string) {
    const open: number[] = [];
    for (const { 0: braces, index } of source.matchAll(/\{\{(?!\{)|\}\}/g)) {
      if (braces === "{{") open.push(index);
      else if (open.length) this.closers.set(open.pop() ?? 0, index);
    }
  }

  /** The outermost macros in a range, name markers such as `<USER>` among them. */
  tags({ start, end }: Span): Tag[] {
    const tags: Tag[] = [];
    const text = this.source.slice(start, end);
    const opener = /\{\{(?!\{)|<(user|bot|char|group|charIfNotGroup)>/gi;
    for (let match = opener.exec(text); match; match = opener.exec(text)) {
      const at = start + match.index;
      const name = match[1]?.replace(/^bot$/i, "char");
      const tag = name ? { name, flags: "", args: [], start: at, end: at + match[0].length } : this.tagAt(at);
      if (!tag) continue;
      tags.push(tag);
      opener.lastIndex = tag.end - start;
    }
    return tags;
  }

  private tagAt(start: number): Tag | undefined {
    const close = this.closers.get(start);
    if (close === undefined) return undefined;
    const body = this.source.slice(start + 2, close);
    const after = (head: string): Span => this.trimmed(start + 2 + head.length, close);
    const tag = { flags: "", start, end: close + 2 };
    const oldTime = OLD_TIME.exec(body);
    if (oldTime) return { ...tag, name: "time", args: [after(oldTime[0])] };
    const [head, flags = "", name = ""] = NAMED.exec(body) ?? [];
    if (head) return { ...tag, name, flags, args: this.arguments(after(head)) };
    const [shorthand, variable = "", operator = ""] = SHORTHAND.exec(body) ?? [];
    if (!shorthand) return undefined;
    const operand = after(shorthand);
    const operatorEnd = start + 2 + shorthand.length;
    if (/^(?:\+\+|--)$/.test(operator) && operand.start < operand.end) return undefined;
    return { ...tag, name: variable, args: [{ start: operatorEnd - operator.length, end: operatorEnd }, operand] };
  }

  /** After `::` there is a list. After one colon or a space there is one argument, whatever it holds. */
  private arguments({ start, end }: Span): Span[] {
    const text = this.source.slice(start, end);
    if (!text.startsWith("::")) return text ? [this.trimmed(start + Number(text.startsWith(":")), end)] : [];
    const args: Span[] = [];
    const marker = /::|\{\{(?!\{)/g;
    let from = (marker.lastIndex = 2);
    for (let match = marker.exec(text); match; match = marker.exec(text)) {
      if (match[0] === "{{") {
        marker.lastIndex = (this.closers.get(start + match.index) ?? end) - start;
        continue;
      }
      args.push(this.trimmed(start + from, start + match.index));
      from = marker.lastIndex;
    }
    return [...args, this.trimmed(start + from, end)];
  }

  private trimmed(start: number, end: number): Span {
    const text = this.source.slice(start, end).trimStart();
    return { start: end - text.length, end: end - text.length + text.trimEnd().length };
  }
}
