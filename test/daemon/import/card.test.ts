import { describe, expect, test } from "vitest";
import {
  card,
  convert,
  HISTORY,
  listedUnder,
  marker,
  png,
  preset,
  prompt,
  sent,
  upload,
} from "../../support/tavern.ts";

const HELLO = "user: hello";

/** The request of a preset with a card of these fields. */
function played(prompts: { identifier: string }[], fields: object, settings: object = {}) {
  return sent(preset([...prompts, HISTORY], settings), { card: upload(card(fields)), set: { user: "Ren" } });
}

describe("a card alone is playable", () => {
  const fields = { name: "灯台 Mira", description: "{{char}} keeps the light.\r\n", first_mes: "Come in, <USER>." };
  const v3 = { spec: "chara_card_v3", data: fields };

  test.each([
    ["V1", fields],
    ["V2", card(fields)],
    ["V3", v3],
    ["V2 with stale V1 fields beside it", { name: "Old", description: "Old.", ...card(fields) }],
    ["a PNG", png({ Chara: card(fields) })],
    ["a PNG whose V3 card goes before its V2 card", png({ chara: card(), CCV3: v3 })],
  ])("%s", async (_shape, file) => {
    expect(await sent(file)).toEqual([
      expect.stringMatching(/^system: You are 灯台 Mira, .*\n\n灯台 Mira keeps the light\.\n\n\[Start a new Chat\]$/),
      "assistant: Come in, User.",
      HELLO,
    ]);
  });
});

test("--set wins over the card, and fills the persona", async () => {
  const file = preset([marker("personaDescription"), marker("charDescription"), HISTORY]);
  const options = { card: upload(card({ description: "{{char}}" })), set: { char: "Ada", persona: "A pilot." } };
  expect(await sent(file, options)).toEqual(["system: A pilot.\n\nAda", HELLO]);
});

test("a format is used only if its field has text", async () => {
  const formats = { scenario_format: "[Scene: {{scenario}}] ", personality_format: "[{{char}}: {{personality}}]" };
  expect(await played([marker("charPersonality"), marker("scenario")], { scenario: "Dusk" }, formats)).toEqual([
    "system: [Scene: Dusk] ",
    HELLO,
  ]);
});

describe("overrides", () => {
  const builtIn = (identifier: string, more: object = {}) => prompt(identifier, { system_prompt: true, ...more });
  const fields = { system_prompt: "({{original}}|{{original}})", post_history_instructions: "Card's." };

  test("replace main and jailbreak, and {{original}} gives the old text once", async () => {
    expect(await played([builtIn("main"), builtIn("jailbreak")], fields)).toEqual([
      "system: (main|)\n\nCard's.",
      HELLO,
    ]);
  });

  test("can be forbidden", async () => {
    expect(await played([builtIn("main", { forbid_overrides: true })], fields)).toEqual(["system: main", HELLO]);
  });

  test("leave the replaced prompt's variables set", async () => {
    const prompts = [builtIn("jailbreak", { content: "old {{setvar::a::1}}" }), prompt("{{getvar::a}}")];
    expect(await played(prompts, fields)).toEqual(["system: Card's.\n\n1", HELLO]);
  });
});

test("each example block has its opening line, and each message its speaker", async () => {
  const mes_example = "<START>\n{{user}}: Hi\nthere\n{{char}}: Ahoy\n<start>\nMira: Alone";
  const [system] = await played([marker("dialogueExamples")], { mes_example }, { new_example_chat_prompt: "[Ex]" });
  expect(system).toBe("system: [Ex]\n\nRen: Hi\nthere\n\nMira: Ahoy\n\n[Ex]\n\nMira: Alone");
});

test("the greeting counts for the depth of the character's note, and other greetings are disabled", async () => {
  const extensions = { depth_prompt: { prompt: "Whisper, {{char}}.", depth: "1", role: "system" } };
  const fields = { first_mes: "Ahoy.", alternate_greetings: ["Go away."], extensions };
  expect(await played([], fields)).toEqual(["assistant: Ahoy.", "user: Whisper, Mira.", HELLO]);
  expect(convert(card(fields)).stack.items).toContainEqual(
    expect.objectContaining({ content: "Go away.", enabled: false, greeting: true }),
  );
});

describe("an embedded lorebook", () => {
  const entry = (content: string, more: object) => ({ content, constant: true, enabled: true, ...more });

  test("fills the lore markers, in wi_format", async () => {
    const entries = [
      entry("second", { position: "before_char", insertion_order: 2 }),
      entry("first", { position: "after_char", insertion_order: 1, extensions: { position: 0 } }),
      entry("replaced", { id: 9 }),
      entry("after", { id: 9 }),
      entry("off", { enabled: undefined }),
      entry("keyword", {
        constant: false,
        keys: ["HELLO"],
        secondary_keys: ["absent"],
        case_sensitive: true,
        insertion_order: 200,
      }),
      entry("minds case", { constant: false, keys: ["HELLO"], extensions: { case_sensitive: true } }),
      entry("chance", { extensions: { probability: 0 } }),
      entry("depth", { extensions: { position: 4 } }),
    ];
    const markers = [marker("worldInfoBefore"), marker("worldInfoAfter")];
    expect(
      await played(markers, { character_book: { entries, scan_depth: 0, token_budget: 1 } }, { wi_format: "[{0}]" }),
    ).toEqual(["system: [first\nsecond]\n\n[after\nkeyword]", "user: depth", HELLO]);
  });

  test("has the entries reported that can never fire", () => {
    const entries = [entry("Tides.", { constant: false, comment: "keyless" }), entry("Fares.", {})];
    expect(listedUnder(convert(card({ character_book: { entries } })).report, "never fire")).toEqual(["keyless"]);
  });
});

test("the report names what a card loses", () => {
  const character_book = { entries: [{ content: "Tides.", constant: true, enabled: true }] };
  const fields = { description: "Tall.", scenario: "Dusk.", character_book, source: ["sea"], assets: [], creator: "" };
  const { report } = convert(preset([marker("scenario"), HISTORY]), { card: upload(card(fields)) });
  expect(listedUnder(report, "the preset has them off")).toEqual(["charDescription", "worldInfoAfter"]);
  expect(listedUnder(report, "fields of the card")).toEqual(["source"]);
});
