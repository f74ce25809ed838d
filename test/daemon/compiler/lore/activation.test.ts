import { describe, expect, test, vi } from "vitest";
import { LIMITS } from "../../../../shared/limits.ts";
import { lorebookSchema } from "../../../../shared/lorebook.ts";
import { compile } from "../../../support/compile.ts";
import { assistant, call, result, user } from "../../../support/conversation.ts";
import { book, entry, withLore } from "../../../support/lore.ts";
import { block, history, rule, slot } from "../../../support/stacks.ts";

const sent = async (...args: Parameters<typeof withLore>) => (await withLore(...args)).sent;
const PLAIN = { items: [slot("lore"), history()] };

describe("the scan", () => {
  test.for([
    ["/User: tide/", "tide", true],
    ["/\\x01User: tide$/", "tide \n", true],
    ["/^User/", "tide", false],
    ["/tide/g", "tide", true],
    ["/a\\/b/", "a/b", true],
    ["/a/b/", "a/b", false],
    ["/a/b/", "see /a/b/ there", true],
    ["/tide/x", "tide", false],
    ["  ", "a  b", false],
    ["灯塔", "x灯塔", false],
    ["c++", "I use C++.", true],
    ["cat", "catalog, cat", true],
    ["ΟΔΟΣ", "οδος", true],
  ] as const)("key %j in %j: %s", async ([key, text, fires]) => {
    expect(await sent([entry("A", [key])], [text])).toEqual(fires ? ["A"] : []);
  });

  test("reads messages as the history rules leave them", async () => {
    const entries = [entry("A", ["tide"]), entry("B", ["wind"])];
    expect(await sent(entries, ["tide"], { regex: { rules: [rule("tide", "wind")] } })).toEqual(["B"]);
  });

  test("counts the greeting as a message, and tool traffic as none", async () => {
    const items = [{ ...block("hi", "Mind the rope.", "assistant"), greeting: true }, ...PLAIN.items];
    const entries = [entry("A", ["rope"]), entry("B", ["tide"]), entry("C", ["listing"])];
    expect(await sent(entries, ["Hello"], { items })).toEqual(["A"]);
    const conversation = [
      user("Hi"),
      assistant("The tide."),
      assistant(call("ls")),
      result("ls", "listing"),
      user("So?"),
    ];
    const { system } = await compile({ items }, { conversation, lorebooks: [book(entries)] });
    expect(system).toBe("B");
  });

  test("has a text of the card only for an entry that asks for it", async () => {
    const variables = { description: "A pilot.", scenario: "{{char}} at dusk.", char: "Mira" };
    const entries = [
      entry("A", ["pilot"], { matchCharacterDescription: true }),
      entry("B", ["pilot"], { matchScenario: true }),
      entry("C", ["/Mira at dusk/"], { matchScenario: true }),
      entry("D", ["pilot"], { matchCharacterDescription: true, scanDepth: 0 }),
    ];
    expect(await sent(entries, ["Hello"], { variables })).toEqual(["A", "C"]);
  });

  test.for([
    [{}, ["name", "woken"]],
    [{ speakerNames: false }, []],
    [{ recursive: false }, ["name"]],
    [{ caseSensitive: true }, []],
    [{ matchWholeWords: false, recursive: false }, ["name", "inside"]],
    [{ scanDepth: 0 }, []],
  ] as const)("follows the stack's settings %j", async ([lore, expected]) => {
    const entries = [entry("name", ["user"]), entry("inside", ["hell"]), entry("woken", ["name"])];
    expect(await sent(entries, ["Hello"], { lore })).toEqual(expected);
  });

  test("stops the request at a regex key that runs past the time limit", async () => {
    vi.spyOn(LIMITS, "ruleMs", "get").mockReturnValue(30);
    await expect(sent([entry("Slow", ["/(a+)+$/"])], [`${"a".repeat(60)}!`])).rejects.toThrow(
      'A regex key of "Slow" in the lorebook "coast" ran past its time limit',
    );
    vi.restoreAllMocks();
  });
});

test("an old file's missing fields are off, and its entries go by ascending uid", async () => {
  const old = {
    10: { key: ["tide"], keysecondary: ["absent"], content: "ten", probability: 0 },
    9: { key: ["tide"], content: "nine", order: "100" },
  };
  const lorebooks = [{ name: "old", entries: lorebookSchema.parse({ entries: old }) }];
  expect((await compile(PLAIN, { conversation: [user("tide")], lorebooks })).system).toBe("ten\nnine");
});

test("triggers and character filters choose among entries", async () => {
  const only = (characterFilter: object) => entry(JSON.stringify(characterFilter), [], { characterFilter });
  const entries = [
    entry("swipe", [], { triggers: ["swipe"] }),
    entry("normal", [], { triggers: ["normal"] }),
    ...[{ names: ["Mira"] }, { names: ["Oda"] }, { names: ["Mira"], isExclude: true }].map(only),
    ...[{ tags: ["sea"] }, { tags: ["sea"], isExclude: true }].map(only),
  ];
  const stack = { variables: { char: "Mira" }, lore: { characterTags: ["sea"] } };
  expect(await sent(entries, ["Hi"], stack, { generation: "swipe" })).toEqual([
    "swipe",
    '{"names":["Mira"]}',
    '{"tags":["sea"]}',
  ]);
});

describe("a group", () => {
  const member = (name: string, key: string[], more: object = {}) => entry(name, key, { group: "menu", ...more });

  test.for([
    [0.2, "A"],
    [0.3, "B"],
  ] as const)("is drawn by weight: %d gives %s", async ([draw, winner]) => {
    const entries = [member("A", [], { groupWeight: 25 }), member("B", [], { groupWeight: 75 })];
    expect(await sent(entries, ["Hi"], {}, { random: () => draw })).toEqual([winner]);
  });

  test("goes to the member that matches most keys, if they are scored", async () => {
    const entries = [member("A", ["soup"], { groupOverride: true }), member("B", ["soup"], { keysecondary: ["hot"] })];
    expect(await sent(entries, ["hot soup"])).toEqual(["A"]);
    expect(await sent(entries, ["hot soup"], { lore: { useGroupScoring: true } })).toEqual(["B"]);
  });

  test("stays with a sticky member, and with that of an earlier pass", async () => {
    const preferred = member("B", ["tea"], { groupOverride: true, group: "drinks, menu" });
    expect(await sent([member("A", ["soup"], { sticky: 9 }), preferred], ["soup", "Yes.", "tea"])).toEqual(["A"]);
    expect(await sent([member("with tea", ["soup"]), preferred], ["soup"])).toEqual(["with tea"]);
  });
});

test("chance is drawn once a turn, and not for a sticky entry", async () => {
  const random = vi.fn().mockReturnValueOnce(0.6).mockReturnValue(0);
  const certain = { useProbability: false };
  expect(
    await sent([entry("A", ["tide"], { probability: 50 }), entry("tide", [], certain)], ["tide"], {}, { random }),
  ).toEqual(["tide"]);
  random.mockReturnValueOnce(0).mockReturnValue(0.9);
  expect(await sent([entry("A", [], { probability: 50, sticky: 5 })], ["a", "b", "c"], {}, { random })).toEqual(["A"]);
});

describe("the budget", () => {
  const long = entry("word ".repeat(40), [], { comment: "long", order: 50 });

  test("is a quarter of the context window, and ends recursion", async () => {
    const entries = [
      entry("bell"),
      long,
      entry("{{setvar::seen::1}}", [], { order: 1, comment: "late" }),
      entry("woken", ["bell"]),
    ];
    const model = { provider: "p", id: "m", api: "a", contextWindow: 100 };
    const { lore, variables } = await withLore(entries, ["Hi"], {}, { facts: { model } });
    expect(lore!.budget).toBe(25);
    expect(lore!.entries.map(({ title, outcome }) => `${title} ${outcome}`)).toEqual([
      "bell sent",
      "long cut",
      "late cut",
    ]);
    expect(variables).toEqual({});
  });

  test("serves the character's book before the others, which are sorted together", async () => {
    const lorebooks = [
      book([entry("a", [], { order: 7 })], "one"),
      book([entry("b", [], { order: 9 })], "two"),
      book([entry("c", [], { order: 7 })], "own"),
    ];
    const { sent, system } = await withLore([], ["Hi"], { lore: { characterBook: "own" } }, { lorebooks });
    expect([sent, system]).toEqual([["c", "b", "a"], "a\nc\nb"]);
  });
});

describe("recursion", () => {
  test("joins a key from the chat with one from lore, and says so", async () => {
    const { lore } = await withLore(
      [entry("rain", [], { position: 7 }), entry("A", ["gate", "bridge"], { keysecondary: ["rain"] })],
      ["bridge"],
    );
    expect(lore!.entries).toMatchObject([
      { cause: "constant", pass: 1, outcome: "unplaced" },
      { book: "coast", uid: "1", cause: "key", keys: ["bridge", "rain"], pass: 2, outcome: "sent" },
    ]);
  });

  test("needs another entry for its lowest delayed level, and opens each higher one by itself", async () => {
    const delayed = (level: number) => entry(`level ${level}`, ["map"], { delayUntilRecursion: level, order: level });
    expect(await sent([delayed(2)], ["map"])).toEqual([]);
    expect(await sent([delayed(1), delayed(3), delayed(7)], ["map"])).toEqual(["level 3", "level 1", "level 7"]);
  });
});

describe("timers", () => {
  const timed = [entry("A", ["drum"], { sticky: 3, cooldown: 3 })];

  test("a further hit extends nothing, and the cooldown starts when sticky ends", async () => {
    const turns = [1, 3, 5, 7, 9].map((length) => sent(timed, Array<string>(length).fill("drum")));
    expect(await Promise.all(turns)).toEqual([["A"], ["A"], [], [], ["A"]]);
  });

  test("end with a chat that has gone back, or an edit, but not with a compaction", async () => {
    const { timers } = await withLore(timed, ["a", "b", "drum"]);
    const again = async (entries: object[], compacted: number) =>
      sent(entries, ["calm"], {}, { lore: { timers: timers!, compacted } });
    expect(await again(timed, 4)).toEqual(["A"]);
    expect(await again(timed, 2)).toEqual([]);
    expect(await again([{ ...timed[0], content: "B" }], 4)).toEqual([]);
  });
});
