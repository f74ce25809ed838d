import type { Span } from "../../../../shared/diagnostics.ts";
import { countOf, quote, shorten } from "../../../../shared/text.ts";
import { checkNesting, type Expression, type Node, type Problem } from "../../template/ast.ts";
import { isShorthand, writesVariables } from "./analysis.ts";
import { accepts, isList } from "./macro.ts";
import { findMacro } from "./macros.ts";
import { Scanner, type Tag } from "./scanner.ts";

function isCloser(tag: Tag): boolean {
  return tag.flags.includes("/");
}

/** A macro opens a block if the block's text can be its last argument, and a closing tag follows. */
function pairBlocks(tags: Tag[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open = new Map<string, number[]>();
  for (const [index, tag] of tags.entries()) {
    const macro = findMacro(tag.name);
    if (!macro || isList(macro)) continue;
    const openers = open.get(macro.name) ?? [];
    open.set(macro.name, openers);
    if (isCloser(tag)) closers.set(openers.pop() ?? -1, index);
    else if (accepts(macro, tag.args.length + 1)) openers.push(index);
  }
  return closers;
}

interface Block {
  nodes: Node[];
  /** Where its closing tag ends. */
  end: number;
}

class Parser {
  private readonly scanner: Scanner;

  constructor(
    private readonly source: string,
    private readonly problems: Problem[],
  ) {
    this.scanner = new Scanner(source);
  }

  parse(range: Span, depth: number): Node[] {
    const tags = this.scanner.tags(range);
    const closers = pairBlocks(tags);

    /** The text from `start` to `end`, which holds the tags from `first` up to `last`. */
    const nest = ({ start, end }: Span, first: number, last: number, level: number): Node[] => {
      const nodes: Node[][] = [];
      let position = start;
      for (let index = first, tag = tags[index]; tag && index < last; tag = tags[++index]) {
        checkNesting(level + 1, { start: tag.start, end: tag.end });
        const problemCount = this.problems.length;
        const closerIndex = closers.get(index) ?? last;
        const closer = closerIndex < last ? tags[closerIndex] : undefined;
        const block = closer && {
          nodes: nest({ start: tag.end, end: closer.start }, index + 1, closerIndex, level + 1),
          end: closer.end,
        };
        nodes.push(this.text(position, tag.start), this.macro(tag, level + 1, block));
        if (findMacro(tag.name)?.name === "//" && !isCloser(tag)) this.problems.length = problemCount;
        position = (closer ?? tag).end;
        if (closer) index = closerIndex;
      }
      return [...nodes.flat(), ...this.text(position, end)];
    };
    return nest(range, 0, tags.length, depth);
  }

  private macro(tag: Tag, depth: number, block?: Block): Node[] {
    const macro = findMacro(tag.name);
    const args = tag.args.map((span) => this.parse(span, depth));
    if (isCloser(tag)) return this.misfit(tag, args, "closes no block");
    const span = { start: tag.start, end: block?.end ?? tag.end };
    const expression: Expression = {
      type: "expression",
      name: macro?.name ?? tag.name,
      args,
      rawArgs: tag.args.map(({ start, end }) => this.source.slice(start, end)),
      filters: [],
      raw: this.source.slice(span.start, span.end),
      span,
    };
    if (!macro || isShorthand(tag.name)) return [expression];
    if (macro.name === "//") {
      const inner = [...args.flat(), ...(block?.nodes ?? [])];
      return [{ ...expression, args: writesVariables(inner) ? [inner] : [] }];
    }
    if (!block && !accepts(macro, args.length)) {
      const unclosed = accepts(macro, args.length + 1) && args.length > 0;
      const fault = unclosed ? `has no {{/${macro.name}}}` : `cannot take ${countOf(args.length, "argument")}`;
      return this.misfit(tag, args, fault);
    }
    const keepsSpace = tag.flags.includes("#");
    if (macro.name === "if") {
      const branches = splitAtElse(block?.nodes ?? args[1] ?? []);
      return [{ ...expression, name: keepsSpace ? "#if" : "if", args: [args[0] ?? [], ...branches] }];
    }
    if (!block) return [expression];
    const trimmed: Expression = { ...expression, name: "trim", args: [block.nodes] };
    if (macro.name === "trim") return keepsSpace ? block.nodes : [trimmed];
    return [{ ...expression, args: [...args, keepsSpace ? block.nodes : [trimmed]] }];
  }

  /** A macro that cannot run stays as text, while the macros in its arguments still do. */
  private misfit(tag: Tag, args: Node[][], fault: string): Node[] {
    const span = { start: tag.start, end: tag.end };
    const written = quote(shorten(this.source.slice(span.start, span.end), 50));
    const message = `${written} ${fault}, so it is sent as written.`;
    this.problems.push({ level: "warning", code: "malformed-macro", message, span });
    const gapBefore = (index: number): Node[] =>
      this.text(tag.args[index - 1]?.end ?? tag.start, tag.args[index]?.start ?? tag.end);
    return [...args.flatMap((nodes, index) => [...gapBefore(index), ...nodes]), ...gapBefore(args.length)];
  }

  private text(start: number, end: number): Node[] {
    return start < end ? [{ type: "text", text: this.source.slice(start, end).replace(/\\([{}])/g, "$1") }] : [];
  }
}

function splitAtElse(nodes: Node[]): [Node[], Node[]] {
  const index = nodes.findIndex((node) => node.type === "expression" && node.name === "else");
  return index < 0 ? [nodes, []] : [nodes.slice(0, index), nodes.slice(index + 1)];
}

export function parseTavern(source: string, problems: Problem[]): Node[] {
  return new Parser(source, problems).parse({ start: 0, end: source.length }, 0);
}
