import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { withChanges } from "../../../daemon/store/lorebooks.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { entry, world } from "../../support/lore.ts";
import { test } from "../../support/importing.ts";
import { block, history } from "../../support/stacks.ts";
import { card, HISTORY, marker, preset, upload } from "../../support/tavern.ts";

const COAST = world(entry("It turns.", ["tide"]));

const layout = ({ items }: Stack) => items.map(({ id, role }) => `${id} ${role ?? ""}`.trim());

test("a book is stored as it came, under its own name, and only once", async ({ run, scratch, resolved }) => {
  const text = JSON.stringify({ ...COAST, originalData: { unknown: true } }, null, 4).replaceAll("\n", "\r\n");
  await run({ id: "guide", items: [block("main", "Guide."), history()] }, "guide.json");
  await run(`\uFEFF${text}`, "海岸 v2.json", { into: "guide" });
  const { diagnostics } = await run(text, "海岸 v2.json", { into: "guide" });

  expect(diagnostics).toEqual([]);
  expect(readFileSync(join(scratch.paths.forge.project, "lorebooks/海岸 v2.json"), "utf8")).toBe(text);
  expect(resolved("guide")).toMatchObject({
    lore: { books: ["海岸 v2"] },
    $lorebooks: [{ entries: [{ key: ["tide"] }] }],
  });
  expect(layout(resolved("guide"))).toEqual(["main system", "lore system", history().id]);
});

test("another book of the same name is replaced only on request, and a dry run writes nothing", async ({
  run,
  resolved,
}) => {
  await run({ id: "guide", items: [] }, "guide.json");
  const { lorebook } = await run(COAST, "coast.json", { into: "guide", dryRun: true });
  expect(existsSync(lorebook!.file)).toBe(false);

  await run(COAST, "coast.json", { into: "guide" });
  const other = world(entry("It has changed."));
  await expect(run(other, "coast.json", { into: "guide" })).rejects.toThrow("--overwrite");
  await run(other, "coast.json", { into: "guide", overwrite: true });
  expect(resolved("guide").$lorebooks![0]!.entries).toMatchObject([{ content: "It has changed." }]);
  // A system slot would have taken the place of Pi's prompt.
  expect(layout(resolved("guide"))).toEqual(["lore user"]);
});

test("a card's book comes along, the preset gives the budget, and a child's books add up", async ({
  run,
  resolved,
}) => {
  const file = preset([marker("worldInfoAfter"), marker("dialogueExamples"), HISTORY], {
    openai_max_context: 8192,
    openai_max_tokens: 190,
  });
  const character_book = { entries: [{ keys: ["pier"], content: "Long.", enabled: true }] };
  await run(file, "harbor.json", { card: upload(card({ character_book })) });
  await run({ id: "night", extends: "harbor", items: [] }, "night.json");
  await run(world(entry("Mira: Hush.", [], { position: 6 })), "dusk.json", { into: "night" });

  expect(resolved("night").lore).toEqual({ books: ["harbor", "dusk"], characterBook: "harbor", budget: 2001 });
  expect(layout(resolved("night"))).toEqual([
    "worldInfoAfter system",
    "dialogueExamples system",
    "lore-after-examples system",
    "chatHistory",
  ]);
});

test("a faulty book is refused with its line", async ({ run }) => {
  await run({ id: "guide", items: [] }, "guide.json");
  await expect(run('{"entries": {\n"0": {"key": "tide"}}}', "coast.json", { into: "guide" })).rejects.toThrow(
    /^coast.json:2:14 .*must be a list/,
  );
});

test("an edit sets single fields, and keeps the rest of the file", () => {
  const text = '{"entries": {\n  // The sea.\n  "0": {"key": ["tide"], "own": 1},\n  "4": {}\n}}';
  const edited = withChanges(text, "coast.json", { 0: { key: ["ebb"] }, 4: null }, [{ content: "New." }]);
  expect(edited.uids).toEqual(["5"]);
  expect(edited.text).toMatch(/\/\/ The sea.\n {2}"0": \{"key": \["ebb"\], "own": 1\},\s+"5": \{.*"New\."/s);
  expect(() => withChanges(text, "coast.json", { 1: { order: 1 } }, [])).toThrow("no longer in coast.json");
  expect(() => withChanges(text, "coast.json", { 0: { key: "ebb" } }, [])).toThrow("must be a list");
});
