import { once } from "node:events";
import { rmSync, watch, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { isAlive } from "./support/project.ts";
import { release } from "./support/release.ts";
import { block, history, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const call = { name: "bash", args: { command: "echo key-123" } };

test("killed when idle, the daemon comes back unaided", async ({ project }) => {
  project.writeStack(saying("default", "Seen: {{getvar::seen}}{{setsessionvar::seen::{{lastUserMessage}}}}"));
  const pi = project.startPi();
  await pi.ask("one");
  await project.killDaemon();

  await expect.poll(() => project.runningDaemons()).toHaveLength(1);
  expect((await pi.ask("two")).system).toBe("Seen: one");
  await project.killDaemon();
  expect((await pi.ask("three")).system).toBe("Seen: two");
});

test("killed between a tool call and its follow-up, the turn goes on as it began", async ({ project }) => {
  const rules = [{ id: "hide", stage: "history", frequency: "request", pattern: "key-\\d+", replace: "[key]" }];
  const count = "Run {{getvar::runs}}{{setsessionvar::runs::again}}.";
  const items = [block("main", count), history(), block("last", "Be careful.", "user")];
  project.writeStack({ id: "default", context: { followUps: "keep-layout" }, regex: { rules }, items });
  const meanwhile = async () => {
    await project.killDaemon();
    project.writeStack(saying("default", "Too late for this turn."));
  };
  project.provider.willReply({ call, meanwhile });
  const [first, followUp] = await project.startPi().turn("Go");

  expect([first?.system, followUp?.system]).toEqual(["Run .", "Run ."]);
  expect(followUp?.messages.map(({ text }) => text.trim())).toEqual(["Go", "Be careful.", "", "[key]"]);
});

test("killed during saves, the file is always one whole version", async ({ project }) => {
  const version = (letter: string) => JSON.stringify(saying("big", letter.repeat(2_000_000)));
  project.write(".pi/forge/prompt-stacks/big.json", version("a"));
  const forge = await project.connect();

  for (const letter of "bcd") {
    const before = project.readStack("big");
    const { revision } = await forge.stacks.get.query({ id: "big" });
    // The first sign of a write in the folder is the temporary file.
    const watcher = watch(project.path(".pi/forge/prompt-stacks"));
    const killed = once(watcher, "change")
      .then(() => project.killDaemon())
      .finally(() => watcher.close());
    await Promise.allSettled([killed, forge.stacks.save.mutate({ id: "big", revision, text: version(letter) })]);
    expect([before, version(letter)].includes(project.readStack("big"))).toBe(true);
  }
  expect(await forge.stacks.list.query()).toMatchObject([{ id: "big", loadable: true }]);
});

test("paused, the daemon is not doubled: Escape works, and Pi gives up at its deadline", async ({ project }) => {
  project.writeStack(saying("default", "Ours.", { tools: { allow: ["read"] } }));
  await (await project.connect()).catalog.query();
  project.setLimits({ daemonAnswerMs: 3000 });
  const pi = project.startPi();
  await pi.ask("Hello");
  const { pid } = project.daemon!;
  process.kill(pid, "SIGSTOP");
  const [newcomer, status] = [project.printPi("Hello"), project.cli("status")];

  const [escaped] = await Promise.all([
    pi.turn("Escaped"),
    pi.next((event) => event.type === "agent_start").then(() => pi.call("abort")),
  ]);
  expect([escaped, pi.notices]).toEqual([[], ""]);
  expect(await pi.turn("Waited")).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*did not answer.*3 s.*\/preset use none/);
  expect(await newcomer).toMatchObject({ code: 1, stderr: expect.stringMatching(/Nothing was sent.*--stack none/) });
  expect(await status).toMatchObject({ code: 1, stderr: expect.stringContaining(`(pid ${pid}) does not answer`) });
  expect(project.runningDaemons()).toEqual([pid]);

  process.kill(pid, "SIGCONT");
  expect((await pi.ask("Again")).system).toBe("Ours.");
  expect(project.provider.requests).toHaveLength(2);
});

test("ten clients that start at once get one daemon", async ({ project }) => {
  const clients = await Promise.all(Array.from({ length: 10 }, () => project.connect()));
  const statuses = await Promise.all(clients.map((forge) => forge.daemon.status.query()));

  expect([...new Set(statuses.map(({ pid }) => pid))]).toEqual(project.runningDaemons());
  expect(project.runningDaemons()).toHaveLength(1);
});

test("a record that is stale, corrupt or now someone else's is replaced, and nobody is hurt", async ({ project }) => {
  project.writeStack(saying("poet", "Rhyme."));
  await project.connect();
  const [file, stale] = [project.recordFile!, project.daemon!];
  const bystander = project.spawn(["-e", "setInterval(() => {}, 1000)"]);
  const foreign = { ...stale, pid: bystander.pid, port: Number(new URL(project.provider.url).port) };

  for (const record of [JSON.stringify(stale), '{"pid": 1', "\0\0\0", JSON.stringify(foreign)]) {
    await project.killDaemon();
    writeFileSync(file, record);
    expect(await (await project.connect()).stacks.list.query()).toMatchObject([{ id: "poet" }]);
  }
  expect(isAlive(bystander.pid!)).toBe(true);
  expect(project.provider.requests.map(({ raw }) => raw).join()).not.toContain("Rhyme");
});

test("a newer client replaces the daemon under a running Pi, and an older one never does", async ({ project }) => {
  project.writeStack(saying("default", "Ours."));
  const pi = project.startPi();
  await pi.ask("Hello");
  const version = async () => JSON.parse((await project.cli("status", "--json")).stdout).version;

  await project.node([release(project, "98.0.0"), "list"]);
  expect((await pi.ask("Again")).system).toBe("Ours.");
  expect((await project.cli("list")).code).toBe(0);
  expect(await version()).toBe("98.0.0");

  await project.node([release(project, "99.0.0", 99), "list"]);
  expect(await pi.turn("Once more")).toEqual([]);
  expect(pi.notices).toMatch(/99\.0\.0, too new.*Update/);
  expect(await version()).toBe("99.0.0");
  expect(project.runningDaemons()).toHaveLength(1);
});

test("a killed Pi leaves the session list, and the daemon still exits when idle", async ({ project }) => {
  project.writeStack(saying("default", "Ours."));
  const env = { PI_FORGE_IDLE_SECONDS: "1" };
  const [killed, staying] = [project.startPi({ env }), project.startPi({ env })];
  for (const pi of [killed, staying]) await pi.ask("Hello");
  const forge = await project.connect();
  await killed.kill();

  await expect.poll(() => forge.sessions.list.query()).toMatchObject([{ pid: staying.child.pid }]);
  await staying.kill();
  await expect.poll(() => project.runningDaemons()).toEqual([]);
  expect(project.recordFile).toBeUndefined();
});

test("the daemon exits when its project is deleted", async ({ project }) => {
  project.writeStack(saying("default", "Ours."));
  await project.startPi().ask("Hello");
  rmSync(project.dir, { recursive: true });

  await expect.poll(() => project.runningDaemons()).toEqual([]);
});
