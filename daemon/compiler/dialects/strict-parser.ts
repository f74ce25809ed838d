import type { Span } from "../../../shared/diagnostics.ts";
import { didYouMean } from "../../../shared/suggest.ts";
import { listOf, quote } from "../../../shared/text.ts";
import { type Expression, type Node, TemplateError } from "../template/ast.ts";
import { FILTERS } from "../template/filters.ts";
import { nestTags, readPath, type Tag, TagReader } from "../template/tags.ts";

const LITERAL_HINT = "To keep it as text, put it between {% raw %} and {% endraw %}.";

function fail(message: string, span: Span): never {
  throw new TemplateError("template-syntax", message, span);
}

/** Schema 2: every `{{` and `{%` must open a valid expression or tag. */
export function parseStrict(source: string): Node[] {
  const tags = new TagReader(source);
  const tokens: (Node | Tag)[] = [];
  const opener = /\{\{(?!\{)|\{%/g;
  let position = 0;
  for (let match = opener.exec(source); match; match = opener.exec(source)) {
    const start = match.index;
    if (start > position) tokens.push({ type: "text", text: source.slice(position, start) });
    const { token, end } =
      match[0] === "{{" ? readExpression(source, start) : (tags.read(start) ?? badTag(source, start));
    tokens.push(token);
    position = opener.lastIndex = end;
  }
  if (position < source.length) tokens.push({ type: "text", text: source.slice(position) });
  return nestTags(tokens, 0, fail);
}

function readExpression(source: string, start: number): { token: Expression; end: number } {
  const close = source.indexOf("}}", start);
  if (close < 0) fail(`This {{ is never closed. ${LITERAL_HINT}`, { start, end: start + 2 });
  const span = { start, end: close + 2 };
  const raw = source.slice(start, span.end);
  const token = readPath(raw.slice(2, -2), raw, span);
  if (!token) {
    const remedy = raw.includes("::") ? "Macros with :: need schemaVersion 1." : LITERAL_HINT;
    fail(`${quote(raw)} is not a path such as parameters.name. ${remedy}`, span);
  }
  const unknown = token.filters.find((filter) => !FILTERS.has(filter));
  if (unknown !== undefined) {
    const remedy = didYouMean(unknown, FILTERS.keys()) || ` Use ${listOf([...FILTERS.keys()])}.`;
    fail(`${quote(unknown)} is not a filter.${remedy}`, span);
  }
  return { token, end: span.end };
}

function badTag(source: string, start: number): never {
  const close = source.indexOf("%}", start + 2);
  const span = { start, end: close < 0 ? start + 2 : close + 2 };
  const raw = source.slice(start, span.end);
  if (/^\{%\s*raw\s*%\}$/.test(raw)) fail(`${raw} has no matching {% endraw %}.`, span);
  fail(
    `${quote(raw)} is not a tag. Use if PATH, if PATH == "text", if PATH != null, else or endif. ${LITERAL_HINT}`,
    span,
  );
}
