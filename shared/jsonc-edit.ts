import { createScanner, getNodeValue, type Node, parseTree, type ParseError } from "jsonc-parser";
import { isRecord, ownValue } from "./json.ts";

/** A member of an object or array, with the comments and spacing that belong to it. */
interface Member {
  node: Node;
  before: string;
  after: string;
}

/**
 * Rewrites `text` so that it holds `value`, keeping comments, key order and the layout of all that is unchanged.
 * Array elements with an `id` take their comments along when they move.
 */
export function rewriteJsonc(text: string, value: unknown): string {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (!root || errors.length) return formatJson(value);
  const rewritten = new Rewriter(text).write(root, JSON.parse(JSON.stringify(value)));
  return text.slice(0, root.offset) + rewritten + text.slice(root.offset + root.length);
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
    if (JSON.stringify(getNodeValue(node)) === JSON.stringify(value)) return this.source(node);
    if (node.children?.length && node.type === "object" && isRecord(value)) return this.object(node, value, indent);
    if (node.children?.length && node.type === "array" && Array.isArray(value)) return this.array(node, value, indent);
    const { closing } = node.children ? this.split(node) : { closing: "" };
    const fresh = this.fresh(value, indent);
    // An empty container may hold a comment.
    return closing.trim() && /^[[{]/.test(fresh) ? fresh.charAt(0) + closing + fresh.slice(1) : fresh;
  }

  private object(node: Node, value: Record<string, unknown>, indent: string): string {
    const { members, closing } = this.split(node);
    const lead = this.lead(members);
    const inner = this.indentOf(lead, indent);
    const known = new Set<string>();
    const parts = members.flatMap((member) => {
      const [keyNode, valueNode] = member.node.children as [Node, Node];
      const key = keyNode.value as string;
      known.add(key);
      if (!Object.hasOwn(value, key)) return [];
      const label = this.text.slice(keyNode.offset, valueNode.offset);
      return [{ ...member, body: label + this.write(valueNode, value[key], inner) }];
    });
    const added = Object.keys(value)
      .filter((key) => !known.has(key))
      .map((key) => ({ before: lead, after: "", body: `${JSON.stringify(key)}: ${this.fresh(value[key], inner)}` }));
    return `{${this.join([...parts, ...added], closing)}}`;
  }

  private array(node: Node, value: unknown[], indent: string): string {
    const { members, closing } = this.split(node);
    const lead = this.lead(members);
    const inner = this.indentOf(lead, indent);
    const identity = (element: unknown): string => JSON.stringify(ownValue(element, "id") ?? element);
    const unused = Map.groupBy(members, (member) => identity(getNodeValue(member.node)));
    const matches = value.map((element) => unused.get(identity(element))?.shift());
    const taken = new Set(matches);
    const parts = value.map((element, index) => {
      // An element that was renamed or edited in place is still the one at its position.
      const member = matches[index] ?? (taken.has(members[index]) ? undefined : members[index]);
      if (!member) return { before: lead, after: "", body: this.fresh(element, inner) };
      return { ...member, body: this.write(member.node, element, inner) };
    });
    return `[${this.join(parts, closing)}]`;
  }

  private join(parts: { before: string; body: string; after: string }[], closing: string): string {
    const joined = parts.map(({ before, body, after }, index) => {
      const next = parts[index + 1];
      // A line comment must not swallow what now follows it.
      const lineBreak = after.includes("//") && !/^\r?\n/.test(next?.before ?? closing) ? this.newline : "";
      return (before || (index ? " " : "")) + body + (next ? "," : "") + after + lineBreak;
    });
    return joined.join("") + closing;
  }

  /** A comment on the line where a member ends belongs to it; any other belongs to the next member. */
  private split(node: Node): { members: Member[]; closing: string } {
    const members: Member[] = [];
    let position = node.offset + 1;
    const takeGap = (end: number): string => {
      const { sameLine, rest } = splitGap(this.text.slice(position, end));
      const previous = members.at(-1);
      if (!previous) return sameLine + rest;
      previous.after = sameLine;
      return rest;
    };
    for (const child of node.children ?? []) {
      members.push({ node: child, before: takeGap(child.offset), after: "" });
      position = child.offset + child.length;
    }
    return { members, closing: takeGap(node.offset + node.length - 1) };
  }

  /** The spacing that a new member starts with. */
  private lead(members: Member[]): string {
    const before = members.at(-1)?.before ?? "";
    const indent = /\n([ \t]*)[^\n]*$/.exec(before)?.[1];
    return indent === undefined ? " " : this.newline + indent;
  }

  private indentOf(lead: string, outer: string): string {
    return lead.includes("\n") ? lead.slice(this.newline.length) : outer;
  }

  private fresh(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.indentUnit).replaceAll("\n", this.newline + indent);
  }

  private source(node: Node): string {
    return this.text.slice(node.offset, node.offset + node.length);
  }
}

/** Splits the text between two members at its first line break, and drops the comma. */
function splitGap(gap: string): { sameLine: string; rest: string } {
  const scanner = createScanner(gap);
  const tokens: string[] = [];
  while (scanner.getPosition() < gap.length) {
    scanner.scan();
    const token = gap.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (token !== ",") tokens.push(token);
  }
  const lineEnd = Math.max(
    tokens.findIndex((token) => /^[\r\n]/.test(token)),
    0,
  );
  return { sameLine: tokens.slice(0, lineEnd).join(""), rest: tokens.slice(lineEnd).join("") };
}
