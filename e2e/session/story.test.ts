import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { entry, world } from "../../test/support/lore.ts";
import { card, upload } from "../../test/support/tavern.ts";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { type Project, ROOT } from "../support/project.ts";
import type { Received } from "../support/provider.ts";
import type { Session } from "../support/session.ts";
import { block, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const { cases } = JSON.parse(readFileSync(join(ROOT, "test/fixtures/sillytavern-cases.json"), "utf8"));
const MIRA = card({
  description: "Mira ferries {{user}}.",
  first_mes: "Ticket {{roll:1d1000000}}, {{user}}.{{incvar::greeted}}",
  alternate_greetings: ["Fog today.", "Rain today."],
});

const texts = ({ messages }: Received) => messages.map(({ text }) => text);
const swipe = async (pi: Session) => (await pi.requestsOf(() => pi.command("/swipe")))[0]!;
const greeting = (pi: Session) => vi.waitUntil(() => /^Ticket .*/m.exec(pi.notices)?.[0], { timeout: 20_000 });

async function importMira(project: Project): Promise<void> {
  await (await project.connect()).stacks.import.mutate({ ...upload(MIRA), id: "default" });
}

function tavern(...items: object[]) {
  return { id: "default", syntax: "sillytavern", items: [...items, history()] };
}

test.for<any>(cases)(
  "as in SillyTavern: $name",
  async ({ preset, card: character, chat, expect: expected }, { project, start }) => {
    const input = { ...upload(preset), id: "default", card: upload(character) };
    await (await project.connect()).stacks.import.mutate(input);
    const pi = await start({ flags: { stack: "default" } });
    for (let turn = 0; turn < chat.length; turn += 2) {
      project.provider.willReply({ text: chat[turn + 1] });
      await pi.ask(chat[turn]);
    }
    const { system, messages } = project.provider.last;
    const sent = [{ role: "system", text: system }, ...messages].map(({ role, text }) => ({ role, content: text }));
    expect(sent).toEqual(expected);
  },
);

describe("the greeting", () => {
  test("shows at once, and is sent as shown ever after", async ({ project, start }) => {
    await importMira(project);
    const first = await start({ flags: { stack: "default" } });
    const shown = await greeting(first);
    const preview = await first.preview("one");
    const request = await first.ask("one");
    expect(asPreviewed(preview, request.api)).toEqual(asSent(request));
    expect(texts(request)).toContain(shown);

    await project.killDaemon();
    await first.quit();
    const pi = await start({ file: first.session.sessionFile });
    expect(texts(await pi.ask("two"))).toContain(shown);
    await pi.runtime.fork(pi.session.getUserMessagesForForking()[0]!.entryId);
    expect(texts(await pi.ask("anew"))).toContain(shown);
    await pi.ask("three");
    await pi.session.compact();
    expect(texts(await pi.ask("four"))).toContain(shown);
    expect(pi.notices).not.toContain("Ticket");
  });

  test("can be picked until the first turn, and follows the persona", async ({ project, start }) => {
    await importMira(project);
    const pi = await start({ flags: { stack: "default" } });
    await greeting(pi);
    expect(await pi.command('/preset persona "Ren Ito" A tired surveyor.')).toMatch(/^Ticket \d+, Ren Ito\.1\n/);
    expect(await pi.command("/preset greeting 4")).toContain("from 1 to 3");
    expect(await pi.command("/preset greeting 2")).toBe("Fog today.");
    expect(await pi.command("/preset greeting 3")).toBe("Rain today.");

    const request = await pi.ask("one");
    expect(request.messages.filter(({ role }) => role === "assistant")).toMatchObject([{ text: "Rain today." }]);
    expect(request.system).toMatch(/A tired surveyor\.[^]*Mira ferries Ren Ito\./);
    expect(await pi.command("/preset greeting 2")).toContain("fixed once the conversation has begun");
    await pi.command("/preset off");
    await pi.command("/preset default");
    expect(texts(await pi.ask("two"))).toContain("Rain today.");
  });

  test("follows an edit until the first turn, in the preview too", async ({ project, start }) => {
    const opening = (text: string) =>
      tavern(block("main", "Play."), { ...block("hi", text, "assistant"), greeting: true });
    project.writeStack(opening("Ticket one."));
    const pi = await start();
    await greeting(pi);
    const draft = await pi.preview({ id: "default", text: JSON.stringify(opening("Ticket two.")) });
    expect(draft.messages[0]?.text).toBe("Ticket two.");

    project.writeStack(opening("Ticket two."));
    await vi.waitFor(() => expect(pi.notices).toContain("Ticket two."), { timeout: 20_000 });
    expect(texts(await pi.ask("one"))).toEqual(["Ticket two.", "one"]);
    project.writeStack(opening("Ticket three."));
    expect(texts(await pi.ask("two"))[0]).toBe("Ticket two.");
  });
});

test("/swipe asks again with variables and timers rolled back, and a new note", async ({ project, start }) => {
  project.write(".pi/forge/lorebooks/coast.json", world(entry("TIDE", ["tide"], { cooldown: 9 })));
  const lore = { kind: "slot", id: "lore", slot: "lore", role: "system" };
  project.writeStack({
    ...tavern(block("main", "{{incvar::turn}} {{lastGenerationType}}"), lore),
    lore: { books: ["coast"] },
  });
  const pi = await start();
  expect(await pi.command("/swipe")).toContain("no reply");
  await pi.ask("one");
  project.provider.willReply({ text: "First try." });
  const first = await pi.ask("The tide, {{roll:1d1000000}}?");
  expect(first.system).toBe("2 normal\n\nTIDE");

  await pi.command(`/preset note It's "late", {{user}}.`);
  const again = await swipe(pi);
  expect(again.system).toBe("2 swipe\n\nTIDE");
  expect(texts(again)).toEqual([`It's "late", User.`, ...texts(first)]);
  expect(JSON.stringify(pi.session.sessionManager.getEntries())).toContain("First try.");

  await pi.command("/preset note --clear");
  const next = await pi.ask("tide");
  expect(next.system).toBe("3 normal");
  expect(next.raw).not.toMatch(/First try|late/);
});

test("typed macros run once, as previewed, and only in SillyTavern syntax", async ({ project, start }) => {
  project.writeStack(tavern(block("main", "Gold: {{getvar::gold}}")));
  project.writeStack(saying("plain", "Plain."));
  const pi = await start();
  const message = "{{addvar::gold::5}}I am {{user}}.";
  const preview = await pi.preview(message);
  const request = await pi.ask(message);
  expect(asPreviewed(preview, request.api)).toEqual(asSent(request));
  expect([request.system, ...texts(request)]).toEqual(["Gold: 5", "I am User."]);
  expect(await pi.turn("{{addvar::gold::1}}")).toEqual([]);
  expect((await pi.ask("two")).system).toBe("Gold: 6");

  await pi.ask("three{{incvar::gold}}");
  expect((await swipe(pi)).system).toBe("Gold: 7");
  await pi.turn("{{setvar::gold::50}}");
  expect([await swipe(pi), await swipe(pi)]).toMatchObject(Array(2).fill({ system: "Gold: 50" }));
  await pi.session.navigateTree(pi.session.getUserMessagesForForking().at(-1)!.entryId);
  expect((await pi.ask("again")).system).toBe("Gold: 6");
  expect((await pi.preview("{{deletevar::gold}}")).notes).toContainEqual(expect.objectContaining({ code: "stopped" }));

  await pi.command("/preset plain");
  expect(texts(await pi.ask(message)).at(-1)).toBe(message);
});

test("a card's lorebook follows a fork to the global folder, and is not replaced under another stack", async ({
  project,
}) => {
  const withLore = (content: string) =>
    card({ character_book: { entries: [{ keys: [], content, constant: true, enabled: true }] } });
  await project.cli("import", project.write("Mira.json", withLore("TIDE")));
  await project.cli("fork", "mira", "global:away");
  expect((await project.cli("preview", "global:away")).stdout).toContain("TIDE");

  await project.cli("fork", "mira", "copy");
  const { stderr } = await project.cli("import", project.write("Mira.json", withLore("MOON")), "--overwrite");
  expect(stderr).toContain("project:copy would get this card's lore");
});
