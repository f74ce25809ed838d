import { describe, expect, test } from "vitest";
import { placeOfNewTurn } from "../../../shared/conversation.ts";
import { createRegistry } from "../../../daemon/compiler/registry.ts";
import { renderTurn } from "../../../daemon/compiler/render.ts";
import { sampleFacts } from "../../../daemon/compiler/samples.ts";
import { compile, render } from "../../support/compile.ts";
import { user } from "../../support/conversation.ts";
import { block, load, rule } from "../../support/stacks.ts";

const TOO_LARGE = { code: "PAYLOAD_TOO_LARGE", message: expect.stringContaining("limit of 16,000,000 characters") };

describe.each([
  ["macros in schema 1", 1, "{{trim::", "}}"],
  ["ifs in schema 1", 1, "{% if cwd %}", "{% endif %}"],
  ["ifs in schema 2", 2, "{% if cwd %}", "{% endif %}"],
])("%s", (_, schemaVersion, open, close) => {
  const nested = (depth: number) => render(`${open.repeat(depth)}x${close.repeat(depth)}`, { schemaVersion });

  test("nest 64 deep", async () => {
    expect(await nested(64)).toMatchObject({ text: "x", diagnostics: [] });
  });

  test.each([65, 10_000])("nested %i deep cost their block, and the limit is named", async (depth) => {
    const diagnostics = [{ level: "error", message: expect.stringContaining("limit of 64") }];
    expect(await nested(depth)).toMatchObject({ text: "", diagnostics });
  });
});

describe("the output of one compile", () => {
  /** Only renders, since counting the tokens of so much text is slow. */
  async function charactersOf(source: object): Promise<number> {
    const stack = load(source).require();
    const input = { stack, facts: sampleFacts(stack, "/"), registry: createRegistry(), conversation: [] };
    const { turn } = await renderTurn({ ...input, sessionVariables: {}, now: 0, random: () => 0 }, placeOfNewTurn([]));
    return turn.items.flatMap((item) => item.pieces).reduce((sum, piece) => sum + piece.text.length, 0);
  }

  const variables = { million: "x".repeat(1_000_000) };
  const sixteen = Array.from({ length: 16 }, (_, index) => block(`b${index}`, "{{million}}"));

  test("may be 16 million characters, and no more", async () => {
    expect(await charactersOf({ variables, items: sixteen })).toBe(16_000_000);
    await expect(charactersOf({ variables, items: [...sixteen, block("more", "x")] })).rejects.toMatchObject(TOO_LARGE);
  });

  test.each([
    ["a variable that doubles", `{{setvar::a::x}}${"{{setvar::a::{{a}}{{a}}}}".repeat(28)}`],
    ["a filter that doubles", `{{ cwd ${"| json".repeat(40)} }}`],
  ])("is not outgrown by %s", async (_, content) => {
    await expect(render(content)).rejects.toMatchObject(TOO_LARGE);
  });

  test("is not outgrown by a rule", async () => {
    const regex = { rules: [rule("x", variables.million)] };
    await expect(compile({ regex }, { conversation: [user("x".repeat(17))] })).rejects.toMatchObject(TOO_LARGE);
  });

  test("may come from 25,000 blocks", async () => {
    const items = Array.from({ length: 25_000 }, (_, index) => block(`b${index}`, "{{cwd}}"));
    expect(await charactersOf({ items })).toBe(25_000);
  });
});
