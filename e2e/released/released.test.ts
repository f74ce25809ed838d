// The fixtures were written by a build of commit 8ee6897, the first release. Never edit or regenerate them.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join, relative } from "node:path";
import { expect } from "vitest";
import type { Pi } from "../support/pi.ts";
import { type Project, ROOT } from "../support/project.ts";
import { test } from "../support/test.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const EDITOR_PORT = "41963";
/** Fields that differ from run to run, or that may improve: estimates, wording, layout. Only their type is promised. */
const FREE_FIELDS = ["pid", "url", "version", "message", "tokens", "total", "diff", "revision"];

function fixture(project: Project, name: string): string {
  return readFileSync(join(FIXTURES, name), "utf8").replaceAll("@ROOT@", project.root);
}

/** Puts every stored file where that release kept it. */
function thaw(project: Project, editorPort = EDITOR_PORT): void {
  const key = createHash("sha256")
    .update(`${project.dir}\0${project.path("~/.pi/forge")}`)
    .digest("hex");
  const state = project.path(`~/.pi/forge-state/myproject-${key.slice(0, 16)}`);
  mkdirSync(state, { recursive: true, mode: 0o700 });
  for (const [from, to] of Object.entries({ project: project.dir, global: "~/.pi/forge", state })) {
    for (const entry of readdirSync(join(FIXTURES, from), { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const name = relative(join(FIXTURES, from), join(entry.parentPath, entry.name));
      project.write(join(to, name), fixture(project, join(from, name)).replace(EDITOR_PORT, editorPort));
    }
  }
}

function resume(project: Project): Pi {
  const file = project.write("~/session.jsonl", fixture(project, "session.jsonl"));
  return project.startPi({ args: ["--system-prompt", "You help at a harbor.", "--session", file] });
}

/** For `toMatchObject`, which lets an answer gain fields. */
function promised(field: string, value: unknown): unknown {
  if (!FREE_FIELDS.includes(field) || typeof value === "object") return value;
  return expect.any(typeof value === "number" ? Number : String);
}

test("a released session resumes with its stack, variables, module and the tools to give back", async ({ project }) => {
  thaw(project);
  const { resumed, toolsWhenOff } = JSON.parse(fixture(project, "requests.json"));
  const pi = resume(project);

  expect(await pi.ask("Any ships?")).toMatchObject(resumed);
  await pi.command("/preset off");
  expect((await pi.ask("Thanks")).tools).toEqual(toolsWhenOff);
});

test("a released project passes its checks, and its kept versions can be restored", async ({ project }) => {
  thaw(project);
  const forge = await project.connect();
  const systemOf = async (id: string) => (await forge.preview.query({ id })).system;

  expect(await project.cli("validate", "--strict")).toMatchObject({ code: 0 });
  expect(await Promise.all(["legacy", "plain"].map(systemOf))).toEqual(["From the older folder.", "Speak plainly."]);
  for (const id of ["tides", "wreck"]) {
    const oldest = (await forge.stacks.revisions.query({ id })).at(-1)!;
    await forge.stacks.restore.mutate({ id, revision: oldest.revision });
  }
  expect(await systemOf("tides")).toBe("Give heights in feet. Never guess.");
  expect(await systemOf("wreck")).toBe("Raised from the deep.");
});

test("a released version stands in for a file that has broken since", async ({ project }) => {
  thaw(project);
  project.write(".pi/forge/prompt-stacks/harbor.json", '{ "id": "harbor", "items": [');

  expect(await resume(project).ask("Any ships?")).toMatchObject(JSON.parse(fixture(project, "requests.json")).resumed);
});

test.for(["config.json", "remembered.json"])("the editor opens on the port in %s", async (source, { project }) => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  if (source === "config.json") {
    thaw(project);
    project.write(".pi/forge/config.json", project.read(".pi/forge/config.json").replace(EDITOR_PORT, String(port)));
  } else {
    thaw(project, String(port));
    rmSync(project.path(".pi/forge/config.json"));
  }

  expect((await project.cli("ui")).stdout).toContain(`127.0.0.1:${port}/`);
});

test("a released script gets the same answers from the client, the command line and HTTP", async ({ project }) => {
  thaw(project);
  mkdirSync(project.path("node_modules"));
  symlinkSync(ROOT, project.path("node_modules/pi-forge"));
  await resume(project).ask("Any ships?");
  const { stdout, stderr } = await project.node([project.write("script.mjs", fixture(project, "script.mjs"))]);

  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject(JSON.parse(fixture(project, "answers.json"), promised));
});
