import { existsSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { block, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

test("init writes the mirror once, and it is active at once", async ({ project, start }) => {
  const pi = await start();

  expect(await pi.command("/preset list")).toContain("/preset init");
  expect(await pi.command("/preset init")).toContain("It is active");
  const written = project.writeStack(saying("default", "Mine."));
  expect(await pi.command("/preset init")).toMatch(/exists/);
  expect(project.read(written)).toContain("Mine.");
});

test("list, status, validate and diagnostics answer, and none of it reaches the model", async ({ project, start }) => {
  const rules = [{ id: "shout", stage: "history", pattern: "hello", flags: "g", replace: "HELLO" }];
  project.writeStack(saying("default", "Ours {{tiem}}.", { name: "Plain \u001b[31m", regex: { rules } }));
  project.writeStack({ id: "broken", items: [block("main", "Hi", "sytem")] });
  const pi = await start();
  await pi.ask("hello hello");

  expect(await pi.command("/preset list")).toMatch(
    /broken +project +1 error\n\* default +project +1 warning +Plain \\x1b/,
  );
  expect(await pi.command("/forge status")).toContain("Active stack: default");
  expect(await pi.command("/preset validate broken")).toMatch(/broken\.json:\d+:\d+ items\[0\]\.role: "sytem"/);
  expect(await pi.command("/preset use broken")).toContain('"sytem" is not a role');
  expect(await pi.command("/preset diagnostics")).toMatch(/Did you mean "time".*shout: matched 2 times/s);
  expect(await pi.command("/preset reload")).toBe("Read 2 stacks and loaded 0 modules.");
  expect(await pi.command("/preset lsit")).toContain('Did you mean "list"?');
  expect((await pi.ask("Bye")).messages.map(({ text }) => text)).toEqual(["HELLO HELLO", "ok", "Bye"]);
});

test("a bare /preset offers a picker", async ({ project, start }) => {
  for (const id of ["judge", "poet"]) project.writeStack(saying(id, id));
  const pi = await start();
  pi.answer = ({ options }) => ({ value: options.find((option: string) => option.includes("poet")) });

  expect(await pi.command("/preset")).toBe('Stack "poet" is active.');
  expect((await pi.ask("Hello")).system).toBe("poet");
});

test("preview shows what is sent next, for a stack that is not active too", async ({ project, start }) => {
  project.write("AGENTS.md", "Indent with tabs.");
  const items = [block("main", "Ours."), history(), block("after", "Be brief.", "user")];
  project.writeStack({ id: "brief", mode: "append", tools: { allow: ["ls"] }, items });
  const pi = await start();
  const preview = await pi.command("/preset preview brief");
  await pi.command("/preset use brief");
  const { system } = await pi.ask("Hello");

  expect(preview).toContain(`--- system ---\n${system}\n\n`);
  expect(preview).toContain("--- tools ---\nls\n");
  expect(await pi.command("/preset preview")).toMatch(/--- user ---\nHello\n\n--- assistant ---\nok\n.*Be brief/s);
});

test("migrate-stacks copies legacy files, and overwrites or deletes only when told to", async ({ project, start }) => {
  const legacy = ["old", "both"].map((id) => project.write(`.pi/prompt-stacks/${id}.json`, saying(id, "Legacy.")));
  project.writeStack(saying("both", "Current."));
  const pi = await start();

  expect(await pi.command("/preset migrate-stacks --dry-run")).toContain("old.json");
  expect(existsSync(project.path(".pi/forge/prompt-stacks/old.json"))).toBe(false);
  expect(await pi.command("/preset migrate-stacks --delete-legacy")).toMatch(/both\.json +skipped/);
  expect([project.readStack("old"), project.readStack("both")].join()).toMatch(/Legacy.*Current/s);
  expect(legacy.map(existsSync)).toEqual([false, true]);
  await pi.command("/preset migrate-stacks --overwrite");
  expect(project.readStack("both")).toContain("Legacy.");
});

test("ui gives every Pi the same address, a new token on restart, and closes the port on stop", async ({
  project,
  start,
}) => {
  const [pi, other] = [await start(), await start()];
  const address = async (command: string, asker = pi) => new URL(/http:\S+/.exec(await asker.command(command))![0]);
  const first = await address("/preset ui");
  await pi.runtime.newSession();

  expect((await address("/preset ui")).href).toBe(first.href);
  expect((await address("/preset ui", other)).href).toBe(first.href);
  const second = await address("/preset ui restart");
  expect([second.port === first.port, second.hash === first.hash]).toEqual([true, false]);
  expect(await pi.command("/preset ui stop")).toBe("The editor is stopped.");
  await expect(fetch(second)).rejects.toThrow();

  const { port } = new URL(project.provider.url);
  project.write(".pi/forge/config.json", { webEditor: { port: Number(port) } });
  expect(await pi.command("/preset ui")).toContain(`Port ${port} is not free`);
});

test("commands say what is wrong with the active stack: its errors, or that its file is gone", async ({
  project,
  start,
}) => {
  const file = project.writeStack({
    id: "draft",
    schemaVersion: 2,
    items: [{ ...block("main", "{{ extensions.branch }}"), optional: true }],
  });
  const pi = await start();

  expect(await pi.command("/preset use draft")).toContain("It has 1 error: see /preset validate.");
  rmSync(file);
  await expect.poll(() => pi.status).toContain("last good version");
  expect(await pi.command("/preset validate")).toMatch(/draft\.json no longer holds this stack.*restore/);
  expect(await pi.command("/preset init reviewer second-look")).toContain("second-look.json");
});
