import { rmSync } from "node:fs";
import { expect } from "vitest";
import { entry, world } from "../../test/support/lore.ts";
import { asPreviewed, asSent } from "../support/comparison.ts";
import type { Session } from "../support/session.ts";
import { block, history } from "../support/stacks.ts";
import { test } from "./test.ts";

const BOOK = ".pi/forge/lorebooks/coast.json";
const items = [block("main", "Guide."), { kind: "slot", id: "lore", slot: "lore", role: "system" }, history()];
const STACK = { id: "default", lore: { books: ["coast"] }, items };

/** The lore of each turn, which its preview must have foreseen. */
async function loreOf(pi: Session, ...messages: string[]): Promise<string[]> {
  const sent = [];
  for (const message of messages) {
    const preview = await pi.preview(message);
    const request = await pi.ask(message);
    expect(asSent(request)).toEqual(asPreviewed(preview, request.api));
    sent.push(request.system.slice("Guide.".length).trim());
  }
  return sent;
}

const messageId = (pi: Session, index: number) => pi.session.getUserMessagesForForking()[index]!.entryId;

test.beforeEach(({ project }) => project.writeStack(STACK));

test("timers outlast a tool call, a daemon kill, a resume and a compaction", async ({ project, start }) => {
  project.write(BOOK, world(entry("TIDE", ["tide"], { sticky: 8, cooldown: 3 }), entry("LATE", [], { delay: 13 })));
  const first = await start();
  project.provider.willReply({
    call: { name: "read", args: { path: "none.txt" } },
    meanwhile: () => project.killDaemon(),
  });
  expect((await first.turn("The tide?")).map(({ system }) => system)).toEqual(Array(2).fill("Guide.\n\nTIDE"));
  expect(await loreOf(first, "two")).toEqual(["TIDE"]);
  await first.quit();

  const pi = await start({ file: first.session.sessionFile });
  expect(await loreOf(pi, "three")).toEqual(["TIDE"]);
  await pi.session.compact();
  expect(pi.session.messages.filter(({ role }) => role === "user").length).toBeLessThan(3);
  expect(await loreOf(pi, "four", "tide", "tide", "tide")).toEqual(["TIDE", "", "", "LATE\nTIDE"]);
});

test("timers follow the branch, and a preview starts none", async ({ project, start }) => {
  project.write(BOOK, world(entry("TIDE", ["tide"], { sticky: 20 })));
  const pi = await start();
  await pi.preview("tide");
  expect(await loreOf(pi, "one", "tide", "three")).toEqual(["", "TIDE", "TIDE"]);
  const leaf = pi.session.sessionManager.getLeafId()!;

  await pi.session.navigateTree(messageId(pi, 1));
  expect(await loreOf(pi, "calm", "still calm")).toEqual(["", ""]);
  await pi.session.navigateTree(leaf);
  expect(await loreOf(pi, "four")).toEqual(["TIDE"]);
  await pi.runtime.fork(messageId(pi, 2));
  expect(await loreOf(pi, "forked")).toEqual(["TIDE"]);
  await pi.runtime.newSession();
  expect(await loreOf(pi, "one", "two", "three")).toEqual(["", "", ""]);
});

test("an edit to the book counts at the next turn, and a broken or missing one leaves the last good", async ({
  project,
  start,
}) => {
  project.write(BOOK, world(entry("OLD")));
  const pi = await start();
  expect(await loreOf(pi, "one")).toEqual(["OLD"]);
  project.write(BOOK, world(entry("NEW")));
  expect((await pi.ask("two")).system).toContain("NEW");

  project.write(BOOK, '{"entries": {');
  expect((await pi.ask("three")).system).toContain("NEW");
  expect(pi.notices).toContain("coast.json:1:");
  rmSync(project.path(BOOK));
  await project.killDaemon();
  expect((await pi.ask("four")).system).toContain("NEW");
});

test("with a book that was never there, nothing is sent", async ({ start }) => {
  const pi = await start();
  expect(await pi.turn("one")).toEqual([]);
  expect(pi.notices).toContain("coast.json");
});

test("Pi and the command line say what fired and what was cut", async ({ project, start }) => {
  project.writeStack({ ...STACK, lore: { books: ["coast"], budget: 50 } });
  const long = entry("It pulls. ".repeat(100), ["moon"], { comment: "Moon" });
  project.write(BOOK, world(entry("It follows the moon.", ["tide"], { comment: "Tides" }), long));
  const pi = await start();
  await pi.ask("The tide?");

  const table = /Tides +key "tide" .* sent\n.*Moon +key "moon", pass 2 .* cut by the budget/;
  expect((await project.cli("preview", "default", "--message", "tide")).stdout).toMatch(table);
  expect(await pi.command("/preset preview --message tide")).toMatch(table);
  for (const log of [await pi.command("/preset cache"), (await project.cli("requests")).stdout])
    expect(log).toMatch(/Lore sent: Tides \(key "tide"\)\s+Lore cut by the budget: Moon/);
});
