import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isAlive, ROOT } from "./support/project.ts";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => "ok",
    (error) => error.data?.code,
  );

test("a script saves, forks, deletes and restores stacks, and hears of each change", async ({ project }) => {
  const forge = await project.connect();
  const heard: string[] = [];
  forge.changes.subscribe(undefined, { onData: ({ type }) => heard.push(type) });
  await expect.poll(() => heard).toEqual(["ready"]);

  const first = await forge.stacks.save.mutate({ id: "poet", stack: saying("poet", "One.") });
  await forge.stacks.save.mutate({ id: "poet", revision: first.revision, stack: saying("poet", "Two.") });
  await forge.stacks.fork.mutate({ id: "poet", newId: "global:bard" });
  await forge.stacks.delete.mutate({ id: "poet" });
  expect(await forge.stacks.list.query()).toMatchObject([{ selector: "global:bard" }]);
  expect(await forge.stacks.revisions.query({ id: "poet" })).toHaveLength(2);
  await forge.stacks.restore.mutate({ id: "poet", revision: first.revision });
  expect((await forge.preview.query({ id: "poet" })).system).toBe("One.");
  expect((await forge.catalog.query()).slots.map(({ name }) => name)).toContain("chat-history");
  await expect.poll(() => heard).toContain("stacks");
});

test("a script's next call starts another daemon after a crash", async ({ project }) => {
  const forge = await project.connect();
  await forge.stacks.list.query();
  const { pid } = project.daemon!;
  process.kill(pid, "SIGKILL");
  // Without a turn of the event loop, the client cannot have noticed.
  while (isAlive(pid));
  expect(await forge.stacks.save.mutate({ id: "poet", stack: saying("poet", "One.") })).toMatchObject({ id: "poet" });
});

test("a script reads and sets a Pi's session variables", async ({ project }) => {
  project.writeStack(saying("default", "Ticket {{getvar::ticket}}.{{setsessionvar::seen::yes}}"));
  const pi = project.startPi();
  await pi.ask("Hello");
  const [forge, sessionId] = [await project.connect(), await pi.sessionId()];

  expect(await forge.sessions.variables.query({ sessionId })).toEqual({ seen: "yes" });
  await forge.sessions.setVariables.mutate({ sessionId, set: { ticket: "T-7" } });
  expect((await pi.ask("Again")).system).toBe("Ticket T-7.");
});

test("20 saves from one revision give one winner and 19 conflicts", async ({ project }) => {
  project.writeStack(saying("poet", "Start."));
  const forge = await project.connect();
  const { revision } = await forge.stacks.get.query({ id: "poet" });
  const saves = Array.from({ length: 20 }, (_, n) =>
    codeOf(forge.stacks.save.mutate({ id: "poet", revision, stack: saying("poet", `Writer ${n}.`) })),
  );
  const codes = await Promise.all(saves);

  expect(codes.toSorted()).toEqual([...Array(19).fill("CONFLICT"), "ok"]);
  expect(project.readStack("poet")).toContain(`Writer ${codes.indexOf("ok")}.`);
});

test("no id and no link leads a write out of stack storage", async ({ project }) => {
  const forge = await project.connect();
  const outside = project.write("~/outside/linked.json", saying("linked", "Untouched."));
  project.writeStack(saying("poet", "Rhyme."));
  symlinkSync(outside, project.path(".pi/forge/prompt-stacks/linked.json"));

  for (const id of ["../x", "global:../../x", "/tmp/x", "a\\b", ".."]) {
    expect(await codeOf(forge.stacks.save.mutate({ id, stack: saying(id, "Out.") })), id).toBe("BAD_REQUEST");
    expect(await codeOf(forge.stacks.fork.mutate({ id: "poet", newId: id })), id).toBe("BAD_REQUEST");
  }
  const { revision } = await forge.stacks.get.query({ id: "linked" });
  const save = forge.stacks.save.mutate({ id: "linked", revision, stack: saying("linked", "Out.") });
  expect(await codeOf(save)).toBe("FORBIDDEN");

  rmSync(project.path(".pi/forge/prompt-stacks"), { recursive: true });
  symlinkSync(project.path("~/outside"), project.path(".pi/forge/prompt-stacks"));
  expect(await codeOf(forge.stacks.save.mutate({ id: "new", stack: saying("new", "Out.") }))).toBe("FORBIDDEN");
  expect(await codeOf(forge.stacks.delete.mutate({ id: "linked" }))).toBe("FORBIDDEN");
  expect(readdirSync(project.path("~/outside"))).toEqual(["linked.json"]);
  expect(project.read(outside)).toContain("Untouched.");
});

test("the token budget script fails a stack that is too long, and ends by itself", async ({ project }) => {
  const script = join(ROOT, "examples/automation/token-budget.mjs");
  project.writeStack(saying("short", "Be brief."));
  expect(await project.node([script, "100"])).toMatchObject({ code: 0, stdout: expect.stringContaining("short:") });

  project.writeStack(saying("long", "many words here ".repeat(100)));
  const { code, stderr } = await project.node([script, "100"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^long: \d+ tokens is over 100.*"main"/)]);
});

test("the branch script switches Pi's stack when the branch changes", async ({ project }) => {
  for (const id of ["coder", "reviewer"]) project.writeStack(saying(id, id));
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project.dir, env: project.env });
  git("init", "-q", "-b", "main");
  const pi = project.startPi();
  await pi.ask("Hello");
  project.spawn([join(ROOT, "examples/automation/follow-branch.mjs"), "review/=reviewer", "=coder"]);

  await expect.poll(() => pi.status).toBe("stack: coder");
  git("switch", "-q", "-c", "review/locks");
  await expect.poll(() => pi.status).toBe("stack: reviewer");
  expect((await pi.ask("Again")).system).toBe("reviewer");
});
