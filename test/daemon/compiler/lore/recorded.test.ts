import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { recognize } from "../../../../daemon/import/recognize.ts";
import { draftWithBook } from "../../../../daemon/import/sillytavern/draft.ts";
import { lorebookSchema } from "../../../../shared/lorebook.ts";
import { play } from "../../../support/lore.ts";
import { load, ROOT } from "../../../support/stacks.ts";
import { convert, upload } from "../../../support/tavern.ts";

// Model-written inputs, each with the messages that SillyTavern 1.19.0 sent at its last turn.
const { preset, card, cases } = JSON.parse(readFileSync(`${ROOT}/test/fixtures/lore-cases.json`, "utf8"));

test.for<any>(cases)("as in SillyTavern: $name", async ({ world, chat, expect: recorded }) => {
  const played = load(convert(preset, { card: upload(card) }).text);
  const { text } = draftWithBook(recognize(upload(world)), played);
  const lorebooks = [{ name: "world", entries: lorebookSchema.parse(world) }];

  const { system, messages } = await play(text, chat, { lorebooks, random: Math.random });

  const [first, ...rest] = recorded;
  expect(system).toBe(first.content);
  expect(messages).toEqual(rest.map(({ role, content }: any) => `${role.replace("system", "user")}: ${content}`));
});
