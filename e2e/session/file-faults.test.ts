import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type Project, ROOT } from "../support/project.ts";
import type { Session } from "../support/session.ts";
import { saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const STACKS = ".pi/forge/prompt-stacks";

test("with .pi deleted the last good version stays, and a new .pi is followed and watched", async ({
  project,
  start,
}) => {
  project.writeStack(saying("default", "Before.", { tools: { allow: ["read"] } }));
  const pi = await start();
  await pi.ask("Hello");

  rmSync(project.path(".pi"), { recursive: true });
  expect(await pi.ask("Gone")).toMatchObject({ system: "Before.", tools: ["read"] });
  expect(pi.status).toBe("stack: default (last good version)");
  project.writeStack(saying("default", "After."));
  await expect.poll(() => pi.status).toBe("stack: default");
  expect((await pi.ask("Back")).system).toBe("After.");
});

test("a git checkout that swaps every stack applies at the next turn", async ({ project, start }) => {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: project.dir, env: project.env });
  git("init", "-q");
  for (const branch of ["north", "south"]) {
    git("switch", "-q", "--orphan", branch);
    for (const id of ["default", ...Array.from({ length: 20 }, (_, n) => `${branch}-${n}`)]) {
      project.writeStack(saying(id, branch));
    }
    git("add", ".");
    git("commit", "-q", "-m", branch);
  }
  const pi = await start();

  for (const branch of ["south", "north", "south"]) {
    git("switch", "-q", branch);
    expect((await pi.ask("Where?")).system).toBe(branch);
    expect((await pi.command("/preset list")).match(/(north|south)-/g)).toEqual(Array(20).fill(`${branch}-`));
  }
});

test("editors' rename-style saves are followed, and their side files are no stacks", async ({ project, start }) => {
  const file = project.writeStack(saying("default", "Zero."));
  const pi = await start();
  await pi.ask("Hello");

  renameSync(project.write(`${STACKS}/.default.json.tmp`, saying("default", "One.")), file);
  expect((await pi.ask("Again")).system).toBe("One.");
  renameSync(file, `${file}~`);
  expect((await pi.ask("In between")).system).toBe("One.");
  project.writeStack(saying("default", "Two."));
  project.write(`${STACKS}/.#default.json`, "lock");
  expect((await pi.ask("Again")).system).toBe("Two.");
  expect((await pi.command("/preset list")).split("\n")).toHaveLength(1);
});

/** Starts the daemon under a shell's restrictions, which it inherits. */
function startRestricted(project: Project, prefix: string): void {
  const command = [process.execPath, join(ROOT, "dist/bin.js"), "token"];
  execFileSync("sh", ["-c", `${prefix} "$@"`, "sh", ...command], { cwd: project.dir, env: project.env });
}

async function expectSaveToFailAlone(project: Project, start: () => Promise<Session>, text: string): Promise<void> {
  const forge = await project.connect();
  const { revision, text: before } = await forge.stacks.get.query({ id: "default" });
  const save = forge.stacks.save.mutate({ id: "default", revision, stack: saying("default", text) });

  await expect(save).rejects.toThrow(/default\.json could not be written, and is unchanged/);
  expect(project.readStack("default")).toBe(before);
  await expect.poll(() => readdirSync(project.path(STACKS))).toEqual(["default.json"]);
  expect((await (await start()).ask("Hello")).system).toBe("Kept.");
}

test("in a read-only folder a save fails clearly, and the stack still runs", async ({ project, start }) => {
  project.writeStack(saying("default", "Kept."));
  chmodSync(project.path(STACKS), 0o555);
  // Modes bind root only once it gives up overriding them.
  startRestricted(project, process.getuid?.() === 0 ? "setpriv --bounding-set=-dac_override" : "");

  await expectSaveToFailAlone(project, start, "Lost?").finally(() => chmodSync(project.path(STACKS), 0o755));
});

test("a write that fails halfway leaves the file as it was", async ({ project, start }) => {
  project.writeStack(saying("default", "Kept."));
  startRestricted(project, "ulimit -f 200;");

  await expectSaveToFailAlone(project, start, "long ".repeat(100_000));
});
