import { symlinkSync } from "node:fs";
import { expect } from "vitest";
import { block, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const STACKS = ".pi/forge/prompt-stacks";
const GUARD = { autoActivate: true, tools: { deny: ["write"] } };

test("a copy of a stack that activates itself leaves a running conversation alone, and stops a new one", async ({
  project,
  start,
}) => {
  project.writeStack(saying("guard", "Careful.", GUARD));
  const pi = await start();
  await pi.ask("Hello");
  project.writeStack(saying("copy", "Careless.", { autoActivate: true }));
  expect((await pi.ask("Again")).system).toBe("Careful.");

  await pi.runtime.newSession();
  expect(await pi.turn("Anew")).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*copy\.json and guard\.json/);
  await pi.command("/preset use guard");
  expect((await pi.ask("Chosen")).system).toBe("Careful.");
});

test("a stack folder that is a dead link stops the request", async ({ project, start }) => {
  project.write(".pi/forge/config.json", {});
  symlinkSync("../../unmounted", project.path(STACKS));
  const pi = await start();

  expect(await pi.turn("Hello")).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*prompt-stacks is behind a link that leads nowhere/);
});

test("a typo keeps the last good version in force, and can still be saved and previewed", async ({
  project,
  start,
}) => {
  const translator = (content: string) =>
    saying("default", content, { schemaVersion: 2, parameters: { lang: "Welsh" } });
  project.writeStack(translator("Into {{ lang }}."));
  const pi = await start();
  await pi.ask("Hello");

  const forge = await project.connect();
  const { revision } = await forge.stacks.get.query({ id: "default" });
  await forge.stacks.save.mutate({ id: "default", revision, stack: translator("Into {{ lnag }}.") });
  expect((await pi.ask("Again")).system).toBe("Into Welsh.");
  expect(pi.notices).toMatch(/last good version.*"lnag" has no value/);
  expect(await pi.command("/preset preview")).toContain("Into Welsh.");
  expect((await forge.preview.query({ id: "default" })).diagnostics).toMatchObject([{ code: "unknown-path" }]);
  expect(await pi.command("/preset use default")).toContain("template error");
  expect((await forge.requests.list.query({})).map(({ stack }) => stack?.revision)).toEqual([revision, revision]);
});

test("a name that a project module registers is no template error before the user has been asked", async ({
  project,
  start,
}) => {
  project.write(
    ".pi/forge/extensions/word.js",
    'export default (api) => api.registerMacro({ name: "word", render: () => "Ours." });',
  );
  project.writeStack(saying("default", "{{ word }}", { schemaVersion: 2 }));
  const pi = await start();
  pi.answer = () => ({ confirmed: true });

  expect((await pi.ask("Hello")).system).toBe("Ours.");
});

test("each setting that does nothing is named once", async ({ project, start }) => {
  const items = [block("main", "Ours."), { ...history(), enabled: false }];
  project.writeStack({ id: "default", schemaVersion: null, tools: { deny: ["Bash"] }, items });
  project.write(`${STACKS}/team/guard.json`, saying("guard", "Careful."));
  project.write(".pi/forge/capabilities/shell.json", {});
  const pi = await start();
  for (const message of ["One", "Two"]) await pi.ask(message);

  for (const words of ["case counts", "not a schema version", "whole history", "subfolders", "capabilities have no"]) {
    expect(pi.notices.split(words), words).toHaveLength(2);
  }
});

test("the way to send no history that the warning names sends none, on follow-ups either", async ({
  project,
  start,
}) => {
  const items = [block("main", "Ours."), history({ maxMessages: 1 })];
  project.writeStack({ id: "default", context: { followUps: "keep-layout" }, items });
  const pi = await start();
  await pi.ask("Earlier");
  project.provider.willReply({ call: { name: "bash", args: { command: "echo done" } } });

  const requests = await pi.turn("Now");
  expect(requests.map(({ messages }) => messages.map(({ text }) => text.trim()))).toEqual([
    ["Now"],
    ["Now", "", "done"],
  ]);
});
