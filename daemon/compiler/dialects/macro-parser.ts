import { checkNesting, type Expression, type Node, type Problem } from "../template/ast.ts";
import { FILTERS } from "../template/filters.ts";
import { nestTags, readPath, type Tag, TagReader } from "../template/tags.ts";

/**
 * Maps each `{{` that is closed to its `}}`. The braces of JSON in an argument are counted, so that its `}}` does not
 * end the macro. Pairing first keeps the parser linear, however many are left open.
 */
function pairBraces(source: string): Map<number, number> {
  const pairs = new Map<number, number>();
  const open: { start: number; jsonDepth: number }[] = [];
  const jsonStart = /\{(?:\s*"|\}\}\})/y;
  const brace = /[{}]/g;
  for (let match = brace.exec(source); match; match = brace.exec(source)) {
    const at = match.index;
    const innermost = open.at(-1);
    if (source.startsWith("{{", at) && source[at + 2] !== "{") {
      open.push({ start: at, jsonDepth: 0 });
      brace.lastIndex++;
    } else if (innermost && match[0] === "{") {
      jsonStart.lastIndex = at;
      if (innermost.jsonDepth || jsonStart.test(source)) innermost.jsonDepth++;
    } else if (innermost?.jsonDepth) {
      innermost.jsonDepth--;
    } else if (innermost && source[at + 1] === "}") {
      pairs.set(innermost.start, at);
      open.pop();
      brace.lastIndex++;
    }
  }
  return pairs;
}

/** Schema 1: `{{name::arg}}` macros, and schema 2's paths and tags where they are well formed. All else is text. */
export function parseMacros(source: string, problems: Problem[]): Node[] {
  const pairs = pairBraces(source);
  const tags = new TagReader(source);
  const marker = /\{(?=[{%])|::|\}(?=\})/g;

  /** Reads up to `end`, or to the first `::` if this is a macro's name or argument. */
  function readRun(start: number, end: number, depth: number): { nodes: Node[]; stop: number } {
    const tokens: (Node | Tag)[] = [];
    let textStart = start;
    let stop = end;
    marker.lastIndex = start;
    for (let match = marker.exec(source); match && match.index < end; match = marker.exec(source)) {
      const at = match.index;
      if (match[0] === "::" && depth) {
        stop = at;
        break;
      }
      const close = pairs.get(at);
      const found = close !== undefined && close < end ? readMacro(at, close, depth + 1) : tags.read(at);
      if (!found || found.end > end) continue;
      if (at > textStart) tokens.push({ type: "text", text: source.slice(textStart, at) });
      tokens.push(found.token);
      textStart = marker.lastIndex = found.end;
    }
    if (stop > textStart) tokens.push({ type: "text", text: source.slice(textStart, stop) });
    const nodes = nestTags(tokens, depth, (message, span) => {
      problems.push({ level: "warning", code: "stray-tag", message: `${message} It is sent as text.`, span });
    });
    return { nodes, stop };
  }

  function readMacro(start: number, close: number, depth: number): { token: Node; end: number } {
    const span = { start, end: close + 2 };
    checkNesting(depth, span);
    const raw = source.slice(start, span.end);
    const body = source.slice(start + 2, close).trimEnd();
    const end = start + 2 + body.length;
    let { stop } = readRun(start + 2, end, depth);
    const name = source.slice(start + 2, stop).trim();
    const macro: Expression = { type: "expression", name, args: [], rawArgs: [], filters: [], raw, span };
    while (stop < end) {
      const from = stop + 2;
      const run = readRun(from, end, depth);
      stop = run.stop;
      macro.args.push(run.nodes);
      macro.rawArgs.push(source.slice(from, stop));
    }
    if (!name) return { token: { type: "text", text: raw }, end: span.end };
    const path = macro.args.length ? undefined : readPath(name, raw, span);
    return { token: path?.filters.every((filter) => FILTERS.has(filter)) ? path : macro, end: span.end };
  }

  return readRun(0, source.length, 0).nodes;
}
