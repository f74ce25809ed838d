import { expect, test } from "vitest";
import { previewText } from "../../../../shared/preview-text.ts";
import { book, entry, withLore } from "../../../support/lore.ts";
import { block, history, slot } from "../../../support/stacks.ts";
import { card, HISTORY, inChat, marker, preset, prompt, script, sent, upload } from "../../../support/tavern.ts";

const HELLO = "user: hello";
const at = (position: number, content: string, more: object = {}) => entry(content, [], { position, ...more });

test.for([1, 2])(
  "a stack of schema %d places a glossary, an outlet and entries with a depth",
  async (schemaVersion) => {
    const items = [
      block("main", "Review."),
      slot("lore", { wrapper: "<terms>\n{0}\n</terms>" }),
      history(),
      { ...slot("lore", { position: "outlet", outlet: "tail" }, "user"), id: "tail" },
    ];
    const entries = [
      at(1, "after"),
      at(0, "{{user}} $& {0}"),
      at(7, "last", { outletName: "tail" }),
      at(4, "deep", { depth: 9 }),
    ];
    const { system, messages } = await withLore(entries, ["hello"], { schemaVersion, items });
    expect(system).toBe("Review.\n\n<terms>\nUser $& {0}\nafter\n</terms>");
    expect(messages).toEqual(["user: deep", HELLO, "user: last"]);
  },
);

test("lore's macros run before those of any prompt", async () => {
  const lorebooks = [book([at(1, "@@depth 3\r\n{{setvar::mood::calm}}")])];
  expect(
    await sent(preset([prompt("Be {{getvar::mood}}."), marker("worldInfoAfter"), HISTORY]), { lorebooks }),
  ).toEqual(["system: Be calm.", HELLO]);
});

test("at a depth it follows the preset's prompts and the notes in their message, by role", async () => {
  const file = preset([inChat("prompt", 4), inChat("early", 4, { injection_order: 50 }), HISTORY]);
  const character = upload(card({ extensions: { depth_prompt: { prompt: "note", depth: 4 } } }));
  const lorebooks = [book([at(4, "system"), at(4, "user", { role: 1 }), at(4, "reply", { role: 2 }), at(2, "above")])];
  expect(await sent(file, { card: character, lorebooks })).toEqual([
    "user: early",
    "assistant: reply",
    "user: user",
    "user: prompt\nnote\nabove\nsystem",
    HELLO,
  ]);
});

test("among the examples it is parsed like them", async () => {
  const example = (content: string, position: number, insertion_order: number) => ({
    content,
    insertion_order,
    enabled: true,
    constant: true,
    extensions: { position },
  });
  const entries = [
    example("{{char}}: one", 5, 1),
    example("<START>\n{{user}}: two\n{{char}}: three", 5, 2),
    example("no speaker", 6, 1),
    example("Mira: five", 6, 2),
  ];
  const character = upload(card({ mes_example: "{{char}}: four", character_book: { entries } }));
  const [system] = await sent(preset([marker("dialogueExamples"), HISTORY], { new_example_chat_prompt: "[Ex]" }), {
    card: character,
  });
  expect(system!.split("\n\n")).toEqual([
    "system: [Ex]",
    "User: two",
    "Mira: three",
    "[Ex]",
    "Mira: one",
    "[Ex]",
    "Mira: four",
    "[Ex]",
    "Mira: five",
  ]);
});

test("only scripts for World Info rewrite it, and an entry that they empty is dropped", async () => {
  const regex_scripts = [
    script("/tide|gone/g", "", { placement: [5] }),
    script("/low/", "high"),
    script("/deep/", "shallow", { placement: [5], maxDepth: 1 }),
  ];
  const file = preset([marker("worldInfoBefore"), HISTORY], { extensions: { regex_scripts } });
  const lorebooks = [book([at(0, "lowtide deep"), at(0, "gone"), at(4, "deep", { depth: 2 })])];
  expect(await sent(file, { lorebooks })).toEqual(["system: low shallow", "user: deep", HELLO]);
});

test("a faulty macro is reported with its entry", async () => {
  const { diagnostics } = await withLore([entry("{{nope}}", [], { comment: "Tides" })], ["Hi"], {
    lore: { books: ["coast"] },
  });
  expect(diagnostics).toMatchObject([
    { path: "lore.books[0]", message: expect.stringContaining('In "Tides": "nope"') },
  ]);
});

test("the preview says what fired on which key, and what the budget cut", async () => {
  const entries = [entry("Tides", ["ebb", "tide"]), entry("word ".repeat(30), [], { comment: "Fares", order: 1 })];
  const view: any = await withLore(entries, ["The tide"], { lore: { budget: 20 } });
  expect(previewText({ ...view, messages: [], notes: [], settings: {} })).toMatch(
    /--- lore ---\ncoast: Tides +key "tide" +\d tokens? +sent\ncoast: Fares +constant +\d+ tokens +cut by the budget\n\d of a budget of 20 tokens/,
  );
});
