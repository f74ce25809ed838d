import { createScanner, getNodeValue, type Node, parseTree, type ParseError } from "jsonc-parser";
import { isRecord, ownValue, sameJson } from "./json.ts";

// A spread copies symbols and JSON leaves them out, so these follow a value through its edits and reach no file.
const FORMER_INDEX = Symbol("an object's index in its list, in the text");
const FORMER_KEYS = Symbol("an object's renamed keys, as the text has them");

interface Traced {
  [FORMER_INDEX]?: number;
  [FORMER_KEYS]?: Map<string, string>;
}

/** A member of an object or a list, with the comments and spacing around it. */
interface Member {
  node: Node;
  index: number;
  before: string;
  /** The rest of the line on which it ends, without the comma. */
  after: string;
}

/** A member as it is to be written. A new one has no `member`. */
interface Part {
  member?: Member;
  body: string;
}

interface Container {
  /** What follows the opening bracket on its line. */
  opening: string;
  members: Member[];
  hasTrailingComma: boolean;
  closing: string;
}

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  return errors.length ? undefined : root;
}

/** The value of a text, or undefined if it does not parse. `rewriteJsonc` knows its objects again after any edit. */
export function parseJsonc(text: string): unknown {
  const trace = (value: unknown, index: number | string): void => {
    if (isRecord(value) && typeof index === "number") (value as Traced)[FORMER_INDEX] = index;
    if (Array.isArray(value)) value.forEach(trace);
    else if (isRecord(value)) for (const key in value) trace(value[key], key);
  };
  const root = treeOf(text);
  const value: unknown = root && getNodeValue(root);
  trace(value, "");
  return value;
}

/** Where an object from `parseJsonc` stood in its list. */
export function formerIndex(element: unknown): number | undefined {
  return isRecord(element) ? (element as Traced)[FORMER_INDEX] : undefined;
}

/** A copy in which one key has another name, and keeps its place and its comments. */
export function withKeyRenamed<Owner extends object>(owner: Owner, key: string, name: string): Owner {
  const former = new Map((owner as Traced)[FORMER_KEYS]);
  const original = former.get(key) ?? key;
  former.delete(key);
  const entries = Object.entries(owner)
    .filter(([it]) => it !== name || it === key)
    .map(([it, value]): [string, unknown] => [it === key ? name : it, value]);
  return { ...(Object.fromEntries(entries) as Owner), [FORMER_KEYS]: former.set(name, original) };
}

/**
 * Rewrites `text` so that it holds `value`, and leaves every byte alone that need not change. Elements take their
 * comments along when they move. A member that is removed leaves the comment lines above it behind.
 */
export function rewriteJsonc(text: string, value: unknown): string {
  const root = treeOf(text);
  if (!root) return formatJson(value);
  return text.slice(0, root.offset) + new Rewriter(text).write(root, value) + text.slice(endOf(root));
}

/** A stack's text under another id. A text that does not parse stays as it is. */
export function withId(text: string, id: string): string {
  const value = parseJsonc(text);
  return isRecord(value) ? rewriteJsonc(text, { ...value, id }) : text;
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

class Rewriter {
  private readonly newline: string;
  private readonly indentUnit: string;

  constructor(private readonly text: string) {
    this.newline = text.includes("\r\n") ? "\r\n" : "\n";
    this.indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  }

  write(node: Node, value: unknown, indent = ""): string {
    if (sameJson(getNodeValue(node), value)) return this.source(node);
    if (node.type !== (Array.isArray(value) ? "array" : isRecord(value) && "object")) return this.fresh(value, indent);
    const container = this.split(node);
    const { opening, members, closing } = container;
    if (!members.length && !(opening + closing).trim()) return this.fresh(value, indent);

    const last = members.at(-1)?.before ?? `\n${indent}${this.indentUnit}`;
    const ownIndent = /\n([ \t]*)[^\n]*$/.exec(last)?.[1];
    const lead = ownIndent === undefined ? " " : this.newline + ownIndent;
    return Array.isArray(value)
      ? `[${this.join(container, this.elements(members, value, ownIndent ?? indent), lead)}]`
      : `{${this.join(container, this.properties(members, value as object, ownIndent ?? indent), lead)}}`;
  }

  private properties(members: Member[], value: object, indent: string): Part[] {
    const keyOf = ({ node }: Member): string => node.children?.[0]?.value as string;
    // Of a key that appears twice, the last counts.
    const counting = new Map(members.map((member) => [keyOf(member), member]));
    const keys = Object.keys(value).filter((key) => ownValue(value, key) !== undefined);
    const renamed = [...((value as Traced)[FORMER_KEYS] ?? [])].filter(([key]) => keys.includes(key));
    const kept = keys.filter((key) => !renamed.some(([name, was]) => name === key && counting.has(was)));
    const names = new Map([...kept.map((key) => [key, key] as const), ...renamed.map(([a, b]) => [b, a] as const)]);

    const unwritten = new Set(keys);
    const parts = members.flatMap((member): Part[] => {
      const [keyNode, valueNode] = member.node.children as [Node, Node];
      const name = names.get(keyOf(member));
      if (name === undefined) return [];
      if (counting.get(keyOf(member)) !== member)
        return name === keyOf(member) ? [{ member, body: this.source(member.node) }] : [];
      unwritten.delete(name);
      const label = name === keyOf(member) ? this.source(keyNode) : JSON.stringify(name);
      const colon = this.text.slice(endOf(keyNode), valueNode.offset);
      return [{ member, body: label + colon + this.write(valueNode, ownValue(value, name), indent) }];
    });
    for (const key of unwritten)
      parts.push({ body: `${JSON.stringify(key)}: ${this.fresh(ownValue(value, key), indent)}` });
    return parts;
  }

  private elements(members: Member[], value: unknown[], indent: string): Part[] {
    const free = new Set(members);
    const take = (member?: Member): Member | undefined => (member && free.delete(member) ? member : undefined);
    const traced = value.map((element) => take(members[formerIndex(element) ?? -1]));
    const identity = (element: unknown): string => JSON.stringify(ownValue(element, "id") ?? element);
    const alike = Map.groupBy(free, (member) => identity(getNodeValue(member.node)));
    const matched = value.map((element, index) => traced[index] ?? take(alike.get(identity(element))?.shift()));
    return value.map((element, index) => {
      // With nothing to trace it by, an element that was edited in place is still the one at its position.
      const member = matched[index] ?? (traced.some(Boolean) ? undefined : take(members[index]));
      return { member, body: member ? this.write(member.node, element, indent) : this.fresh(element, indent) };
    });
  }

  private join({ opening, members, hasTrailingComma, closing }: Container, parts: Part[], lead: string): string {
    const staying = new Set(parts.map(({ member }) => member));
    const leftAbove = new Map<Member | undefined, string>();
    let left = "";
    for (const member of members) {
      if (staying.has(member)) leftAbove.set(member, left);
      if (staying.has(member)) left = "";
      else if (/^\r?\n/.test(member.before)) left += member.before.trimEnd();
    }

    /** What stands between two parts, or between one and a bracket. */
    const gap = (previous?: Part, next?: Part): string => {
      const from = previous ? previous.member?.index : -1;
      const to = next ? next.member?.index : members.length;
      const [start, end] = [members[from ?? -1]?.node, members[to ?? -1]?.node];
      const parent = (start ?? end)?.parent;
      if (parent && from !== undefined && from + 1 === to)
        return this.text.slice(start ? endOf(start) : parent.offset + 1, end?.offset ?? endOf(parent) - 1);

      const comma = previous && (next || hasTrailingComma) ? "," : "";
      const after = previous ? (previous.member?.after ?? "") : opening;
      if (!next) return comma + this.joined(after, left, closing);
      const before = next.member?.before ?? lead;
      const padding = previous ? before || " " : (/^ */.exec(members[0]?.before ?? "")?.[0] ?? "");
      return comma + this.joined(after, leftAbove.get(next.member) ?? "", /^ *$/.test(before) ? padding : before);
    };
    const inside = parts.map((part, index) => gap(parts[index - 1], part) + part.body).join("") + gap(parts.at(-1));
    return inside.trim() ? inside : "";
  }

  /** A line comment must not swallow what now follows it. */
  private joined(...gaps: string[]): string {
    const isOpen = (text: string): boolean => tokensOf(text).at(-1)?.startsWith("//") === true;
    const filled = gaps.filter((gap, index) => gap || index === gaps.length - 1);
    return filled.reduce((text, gap) => text + (isOpen(text) && !/^\r?\n/.test(gap) ? this.newline : "") + gap);
  }

  /** A comment on the line where a member ends belongs to it; any other belongs to the next member. */
  private split(node: Node): Container {
    const children = node.children ?? [];
    const starts = [node.offset + 1, ...children.map(endOf)];
    const gaps = starts.map((start, index) => {
      const tokens = tokensOf(this.text.slice(start, children[index]?.offset ?? endOf(node) - 1));
      const spacing = tokens.filter((token) => token !== ",");
      const lineBreak = spacing.findIndex((token) => /^[\r\n]/.test(token));
      const sameLine = spacing.splice(0, Math.max(lineBreak, 0)).join("");
      return { sameLine, rest: spacing.join(""), hasComma: tokens.includes(",") };
    });
    return {
      opening: gaps[0]?.sameLine ?? "",
      members: children.map((child, index) => ({
        node: child,
        index,
        before: gaps[index]?.rest ?? "",
        after: gaps[index + 1]?.sameLine ?? "",
      })),
      hasTrailingComma: gaps.at(-1)?.hasComma ?? false,
      closing: gaps.at(-1)?.rest ?? "",
    };
  }

  private fresh(value: unknown, indent: string): string {
    return JSON.stringify(value ?? null, null, this.indentUnit).replaceAll("\n", this.newline + indent);
  }

  private source(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function tokensOf(gap: string): string[] {
  const scanner = createScanner(gap);
  const tokens: string[] = [];
  while (scanner.getPosition() < gap.length) {
    scanner.scan();
    tokens.push(gap.slice(scanner.getTokenOffset(), scanner.getPosition()));
  }
  return tokens;
}
