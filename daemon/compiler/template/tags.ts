import type { Span } from "../../../shared/diagnostics.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { checkNesting, type Condition, type Expression, type IfNode, type Node, type TextNode } from "./ast.ts";

export type Tag = { raw: string; span: Span } & ({ type: "open"; condition: Condition } | { type: "else" | "endif" });

// No value lies deeper than the nesting limit, and an unbounded group could overflow the matcher's stack.
const PATH = String.raw`[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*){0,${LIMITS.nesting}}`;
const WHOLE_PATH = new RegExp(`^${PATH}$`);
const TAG = new RegExp(
  String.raw`\{%\s*(?:(else|endif|raw)|if\s+(${PATH})(?:\s*([=!]=)\s*(?:"([^"\n]*)"|'([^'\n]*)'|null))?)\s*%\}`,
  "y",
);
const END_RAW = /\{%\s*endraw\s*%\}/g;

/** Reads `some.path | filter | filter`. */
export function readPath(body: string, raw: string, span: Span): Expression | undefined {
  const [name = "", ...filters] = body.split("|").map((part) => part.trim());
  return WHOLE_PATH.test(name) ? { type: "expression", name, args: [], rawArgs: [], filters, raw, span } : undefined;
}

/** Reads `{% … %}` tags from one source text. A whole raw block comes back as its text. */
export class TagReader {
  /** The last search's result. Searching anew for each raw would take quadratic time. */
  private endRaw?: RegExpExecArray | null;

  constructor(private readonly source: string) {}

  read(start: number): { token: Tag | TextNode; end: number } | undefined {
    TAG.lastIndex = start;
    const match = TAG.exec(this.source);
    if (!match) return undefined;
    const [raw, keyword, path = "", operator, doubleQuoted, singleQuoted] = match;
    const span = { start, end: start + raw.length };
    if (keyword === "raw") return this.rawBlock(span.end);
    if (keyword === "else" || keyword === "endif") return { token: { type: keyword, raw, span }, end: span.end };
    const condition: Condition = {
      subject: { type: "expression", name: path, args: [], rawArgs: [], filters: [], raw, span },
      comparison: operator ? { equal: operator === "==", to: doubleQuoted ?? singleQuoted ?? null } : undefined,
    };
    return { token: { type: "open", condition, raw, span }, end: span.end };
  }

  private rawBlock(start: number): { token: TextNode; end: number } | undefined {
    if (this.endRaw !== null && (this.endRaw?.index ?? -1) < start) {
      END_RAW.lastIndex = start;
      this.endRaw = END_RAW.exec(this.source);
    }
    if (!this.endRaw) return undefined;
    const { index, 0: tag } = this.endRaw;
    return { token: { type: "text", text: this.source.slice(start, index) }, end: index + tag.length };
  }
}

function isTag(token: Node | Tag): token is Tag {
  return token.type === "open" || token.type === "else" || token.type === "endif";
}

function pairedTags(tokens: (Node | Tag)[]): Set<Tag> {
  const paired = new Set<Tag>();
  const open: Tag[][] = [];
  for (const tag of tokens.filter(isTag)) {
    if (tag.type === "open") open.push([tag]);
    else if (tag.type === "endif") for (const member of open.pop() ?? []) paired.add(member).add(tag);
    else if (open.at(-1)?.length === 1) open.at(-1)?.push(tag);
  }
  return paired;
}

/** Turns a flat list with if, else and endif tags into a tree. A tag without its partner becomes text. */
export function nestTags(
  tokens: (Node | Tag)[],
  depth: number,
  onStray: (message: string, span: Span) => void,
): Node[] {
  const paired = pairedTags(tokens);
  const root: Node[] = [];
  const open: { node: IfNode; outer: Node[] }[] = [];
  let current = root;
  for (const token of tokens) {
    if (!isTag(token)) {
      current.push(token);
    } else if (!paired.has(token)) {
      onStray(`${token.raw} has no matching ${token.type === "open" ? "{% endif %}" : "{% if %}"}.`, token.span);
      current.push({ type: "text", text: token.raw });
    } else if (token.type === "open") {
      const node: IfNode = { type: "if", ...token.condition, then: [], else: [] };
      current.push(node);
      checkNesting(depth + open.push({ node, outer: current }), token.span);
      current = node.then;
    } else {
      current = (token.type === "else" ? open.at(-1)?.node.else : open.pop()?.outer) ?? root;
    }
  }
  return root;
}
