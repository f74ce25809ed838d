import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { schema1 } from "../../../../daemon/compiler/dialects/schema1.ts";
import { schema2 } from "../../../../daemon/compiler/dialects/schema2.ts";
import { parseTemplate } from "../../../../daemon/compiler/dialects/index.ts";
import { render } from "../../../support/compile.ts";
import { SEEDED, templateSoup } from "../../../support/properties.ts";

/** How many characters `work` passes over with regular expressions and `indexOf`, the parsers' means of searching. */
function charactersSearched(work: () => void): number {
  const { exec } = RegExp.prototype;
  const { indexOf } = String.prototype;
  let searched = 0;
  RegExp.prototype.exec = function (text) {
    const from = this.global || this.sticky ? this.lastIndex : 0;
    const match = exec.call(this, text);
    searched += match ? match.index + match[0].length - from : this.sticky ? 1 : text.length - from;
    return match;
  };
  String.prototype.indexOf = function (needle, from = 0) {
    const index = indexOf.call(this, needle, from);
    searched += (index < 0 ? this.length : index) - from;
    return index;
  };
  try {
    work();
  } finally {
    RegExp.prototype.exec = exec;
    String.prototype.indexOf = indexOf;
  }
  return searched;
}

describe.each([
  [1, schema1],
  [2, schema2],
])("the parser of schema %i", (schemaVersion, syntax) => {
  function expectLinear(repeated: string, end: string): void {
    const source = repeated.repeat(400) + end;
    expect(charactersSearched(() => parseTemplate(syntax, source))).toBeLessThanOrEqual(20 * source.length);
  }

  test("never throws, and neither does rendering what it read", async () => {
    const renders = fc.asyncProperty(templateSoup, async (content) => {
      const { diagnostics } = await render(content, { schemaVersion });
      for (const { span } of diagnostics) expect(span?.end).toBeLessThanOrEqual(content.length);
    });
    await fc.assert(renders, SEEDED);
  });

  test("searches in proportion to the length of any repeated text", async () => {
    const short = templateSoup.map((soup) => soup.slice(0, 24));
    await fc.assert(fc.property(short, short, expectLinear), SEEDED);
  });

  test.each([
    ["{{", ""],
    ["{{a::", "}}"],
    ["{% if a %}b{% endif %}", ""],
    ["{% raw %}", ""],
    ["{{a::{% raw %}}}", "{% endraw %}"],
    ['{% if a == "', ""],
  ])("searches in proportion to the length of %j repeated, then %j", expectLinear);

  test("survives a path of millions of steps", () => {
    const { nodes, problems } = parseTemplate(syntax, `{{ a${".a".repeat(7_000_000)} }}`);
    expect(nodes.length + problems.length).toBe(1);
  });
});
