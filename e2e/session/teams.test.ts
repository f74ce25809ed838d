import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { PI_CLI, type Project, ROOT } from "../support/project.ts";
import { block, HIDE_KEYS, KEY, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const STACKS = ".pi/forge/prompt-stacks";
const GUARD = saying("guard", "Stay in the repository.", { tools: { deny: ["write"] }, regex: { rules: [HIDE_KEYS] } });
const PACKAGE = join(ROOT, "examples/team-package");

function guarded(project: Project): void {
  project.writeStack(GUARD);
  project.write(".pi/forge/config.json", { always: ["guard"] });
}

function expectGuarded({ system, messages, tools }: any): void {
  expect(system).toContain("Stay in the repository.");
  expect(messages.at(-1).text).toBe("[REDACTED]");
  expect(tools).not.toContain("write");
}

test("a change to any part reaches the next turn, and a broken part keeps the whole", async ({ project, start }) => {
  const base = { ...saying("base", "Base."), tools: { deny: ["bash"] } };
  project.writeStack(base);
  const role = project.write(`${STACKS}/role.md`, "---\nowner: docs\n---\n\nReview {{cwd}}.\n");
  const items = [{ kind: "block", id: "role", role: "system", file: "role.md", before: "main" }];
  project.writeStack({ id: "default", extends: "base", tools: { allow: ["read", "bash"] }, items });
  const pi = await start();
  expect(await pi.ask("one")).toMatchObject({ system: "Review {{cwd}}.\n\nBase.", tools: ["read"] });

  project.write(role, "Review twice.");
  project.writeStack({ ...base, items: [block("main", "New base.")] });
  expect((await pi.ask("two")).system).toBe("Review twice.\n\nNew base.");

  rmSync(role);
  project.writeStack(saying("base", "Unguarded."));
  await project.killDaemon();
  expect(await pi.ask("three")).toMatchObject({ system: "Review twice.\n\nNew base.", tools: ["read"] });
  expect(pi.notices).toMatch(/last good version.*role\.md/);
});

describe("a layer", () => {
  test("goes on top of any stack, and is named", async ({ project, start }) => {
    guarded(project);
    project.writeStack(saying("mine", "Be brief."), "global");
    project.write(".pi/forge/config.local.json", { always: ["mine"] });
    const items = [block("main", "Mine."), { ...block("guard/main", "Gone."), enabled: false }];
    project.writeStack({ id: "default", items, tools: { allow: ["read", "write"] } });
    const pi = await start();
    const preview = await pi.preview(KEY);
    const request = await pi.ask(KEY);

    expectGuarded(request);
    expect(request).toMatchObject({ system: "Mine.\n\nStay in the repository.\n\nBe brief.", tools: ["read"] });
    expect(asPreviewed(preview, request.api)).toEqual(asSent(request));
    expect(pi.status).toContain("stack: default · layers: guard, mine");
    expect(await pi.command("/preset status")).toContain("Layers: guard, mine");
  });

  test("goes on top of Pi's own prompt with /preset off, until /preset off --all", async ({ project, start }) => {
    const stock = await (await start({ stock: true })).ask("Hello");
    guarded(project);
    project.writeStack(saying("default", "Mine."));
    const pi = await start();

    expect(await pi.command("/preset off")).toBe("No stack is active. Layers: guard.");
    const request = await pi.ask(KEY);
    expectGuarded(request);
    expect(request.system.slice(0, 80)).toBe(stock.system.slice(0, 80));
    expect(pi.status).toBe("layers: guard");
    expect(await pi.command("/preset status")).toMatch(/^No stack is active.\nLayers: guard\nTools: read, bash, edit$/);
    expect(await pi.command("/preset preview")).toContain("Stay in the repository.");
    expect(await pi.command("/preset diagnostics")).toContain("guard/hide-keys: matched 1 time");

    expect(await pi.command("/preset off --all")).toMatch(
      /can use write[^]*hidden text[^]*No stack or layer is active/,
    );
    expect(await pi.ask("Hello")).toMatchObject({ system: stock.system, tools: stock.tools });
    expect(pi.status).toBe("layers: off");
    await pi.command("/preset off");
    expectGuarded(await pi.ask(KEY));
  });

  test("needs no stack, and leaves a later one free to activate itself", async ({ project, start }) => {
    project.write("~/.pi/agent/settings.json", { packages: [PACKAGE] });
    project.write("~/.pi/forge/config.json", { always: ["house-rules"] });
    const pi = await start();
    expect((await pi.ask("one")).system).toMatch(/^You are a coding assistant[^]*Ask before you add a dependency/);

    project.writeStack(saying("default", "Mine."));
    expect((await pi.ask("two")).system).toMatch(/^Mine.\n\nRun the tests/);
  });

  test("holds through a fork, a compaction, a dead daemon and a resume", async ({ project, start }) => {
    guarded(project);
    const pi = await start({ flags: { stack: "none" } });
    await pi.ask(KEY);
    await pi.ask(KEY);
    await pi.runtime.fork(pi.session.getUserMessagesForForking()[1]!.entryId);
    expectGuarded(await pi.ask(KEY));
    await pi.session.compact();
    await project.killDaemon();
    expectGuarded(await pi.ask(KEY));
    const file = pi.session.sessionFile;
    await pi.quit();
    expectGuarded(await (await start({ file })).ask(KEY));
    expect(project.provider.requests.filter(({ raw }) => raw.includes(KEY))).toEqual([]);
  });

  test.for(["default", "none"])(
    "that is switched on reaches the next turn under %s",
    async (id, { project, start }) => {
      project.writeStack(saying("default", "Mine."));
      const pi = await start({ flags: { stack: id } });
      await pi.ask("one");
      guarded(project);
      expectGuarded(await pi.ask(KEY));

      await (await project.connect()).layers.set.mutate({ id: "guard", owner: "team", on: false });
      await vi.waitFor(() => expect(pi.notices).toMatch(/write, which the policy until now did not/));
      expect((await pi.ask("three")).tools).toContain("write");
    },
  );

  test("blocks a call to a tool that it denies", async ({ project, start }) => {
    guarded(project);
    project.provider.willReply({ calls: [{ name: "write", args: { path: "out.txt", content: "x" } }] });
    await (await start()).turn("Write it.");
    expect(() => project.read("out.txt")).toThrow();
  });

  test("masks secrets under a stack that does not", async ({ project, start }) => {
    project.write(".env", "DB_PASSWORD=q7Lm2xTv9Rk4wZp8\n");
    project.writeStack({ id: "guard", items: [], secrets: {} });
    project.write(".pi/forge/config.json", { always: ["guard"] });
    project.writeStack(saying("default", "Mine."));
    const pi = await start();
    expect((await pi.ask("It is q7Lm2xTv9Rk4wZp8.")).raw).not.toContain("q7Lm2xTv9Rk4wZp8");
  });
});

describe("doubt about the layers", () => {
  const FAULTS: Record<string, (project: Project) => unknown> = {
    "guard.json": (project) => project.write(`${STACKS}/guard.json`, '{ "id": "guard", "items": ['),
    "config.json": (project) => project.write(".pi/forge/config.json", '{ "always": ["guard'),
    guard: (project) => rmSync(project.path(`${STACKS}/guard.json`)),
  };

  test.for(Object.keys(FAULTS))("keeps the last good version of %s", async (fault, { project, start }) => {
    guarded(project);
    const pi = await start();
    await pi.ask("one");
    FAULTS[fault]!(project);
    await project.killDaemon();

    expectGuarded(await pi.ask(KEY));
    expect(pi.status).toBe("layers: guard (last good version)");
    expect(await pi.command("/preset status")).toMatch(new RegExp(`last good version is in force: .*${fault}`));
  });

  test.for(Object.keys(FAULTS))("stops every request if %s was never good", async (fault, { project, start }) => {
    guarded(project);
    FAULTS[fault]!(project);
    const pi = await start();

    expect(await pi.turn(KEY)).toEqual([]);
    expect(pi.notices).toMatch(new RegExp(`Nothing was sent.*${fault}.*/preset off --all`));
    expect(await pi.command("/preset off")).toMatch(/layers cannot be applied.*\/preset off --all/);
    expect(await pi.turn(KEY)).toEqual([]);
    await pi.command("/preset off --all");
    expect((await pi.ask("Hello")).tools).toContain("write");
  });

  test("has a way out that needs no daemon, and a resume keeps it", async ({ project, start }) => {
    guarded(project);
    project.write("~/.pi/forge-state", "A file where the daemon's folder belongs.");
    const pi = await start();

    expect(await pi.turn("one")).toEqual([]);
    expect(pi.notices).toContain("/preset off --all");
    await pi.command("/preset off --all");
    await pi.ask("two");
    const file = pi.session.sessionFile;
    await pi.quit();
    expect((await (await start({ file })).ask("three")).tools).toContain("write");
    expect((await project.printPi("four", { args: ["--stack", "none:all"] })).code).toBe(0);
  });

  test("starts no daemon for a config file that names none", async ({ project, start }) => {
    project.write(".pi/forge/config.json", { always: [], webEditor: { port: 4000 } });
    await (await start()).ask("Hello");
    expect(project.daemon).toBeUndefined();
  });
});

test("a project's packages and layers need its trust", async ({ project }) => {
  expect(await project.node([PI_CLI, "install", "-l", "--approve", PACKAGE])).toMatchObject({ code: 0 });
  guarded(project);
  const run = (...args: string[]) => project.printPi("Hello", { args });
  const { requests } = project.provider;

  expect((await project.cli("list")).stdout).toMatch(/release-notes +package/);
  expect(await run("--no-approve", "--stack", "package:release-notes")).toMatchObject({ code: 1 });
  expect((await run("--no-approve")).stderr).toContain("not trusted");
  await run("--approve", "--stack", "package:release-notes");
  expect(requests.map(({ system }) => /You write release notes for people[^]*Stay in/.test(system))).toEqual([
    false,
    true,
  ]);
});
