import { rmSync } from "node:fs";
import { describe, expect } from "vitest";
import type { Project } from "../support/project.ts";
import type { Session } from "../support/session.ts";
import { saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const PROFILES = ".pi/forge/agent-profiles";

function profile(project: Project, fields: object = {}, folder = PROFILES): string {
  const { provider, id } = project.addModel({ api: "anthropic", model: { reasoning: true } });
  const heading = { schemaVersion: 1, type: "pi-forge.agent-profile", id: "plan" };
  const file = { ...heading, model: { provider, id }, thinkingLevel: "high", promptStack: "plan", ...fields };
  return project.write(`${folder}/${file.id}.json`, file);
}

async function press({ session }: Session): Promise<void> {
  const runner = session.extensionRunner;
  await runner.getShortcuts({}).get("alt+s")!.handler(runner.createContext());
}

test("plan and implement share a base, and one command switches between them", async ({ start }) => {
  const pi = await start({ model: { reasoning: true } });
  await pi.command("/preset init plan");
  await pi.command("/preset init implement");

  await pi.command("/preset plan");
  expect(await pi.ask("one")).toMatchObject({
    system: expect.stringMatching(/Read the code before[^]*You are planning/),
    tools: ["read", "grep", "find", "ls"],
    body: { reasoning_effort: "high" },
  });
  await pi.command("/preset implement");
  expect(await pi.ask("two")).toMatchObject({
    tools: expect.arrayContaining(["write"]),
    body: { reasoning_effort: "medium" },
  });
  expect(await pi.command("/preset plam")).toContain('is not a command or a stack. Did you mean "plan"?');
  expect(await pi.command("/preset use disable")).toContain("No stack is active");
});

test("the shortcut goes through the config's cycle, or else through all but the layers", async ({ project, start }) => {
  for (const id of ["a", "b", "guard"]) project.writeStack(saying(id, id));
  project.writeStack(saying("aa", "Refused.", { model: "no/such" }));
  project.write(".pi/forge/config.json", { always: ["guard"] });
  const pi = await start();
  const after = async (presses: number) => {
    const footers = [];
    while (presses--) footers.push((await press(pi), pi.status?.split(" · ")[0]));
    return footers;
  };
  expect(await after(3)).toEqual(["stack: a", "stack: b", "stack: a"]);
  expect(pi.notices).toContain('Pi has no model "no/such"');

  project.write(".pi/forge/config.local.json", { cycle: ["b", "gone", "none"] });
  expect(await after(3)).toEqual(["stack: b", "layers: guard", "stack: b"]);
  expect(pi.notices).toContain('no stack "gone"');
});

describe("a profile", () => {
  test.beforeEach(({ project }) => void project.writeStack(saying("plan", "Plan.", { tools: { allow: ["read"] } })));

  test("sets a model, a level and a stack, through a daemon kill and a resume", async ({ project, start }) => {
    const file = profile(project);
    const first = await start();
    expect(await first.command("/profile preview plan")).toMatch(/stack +none +project:plan\ntools .* read$/);
    await first.command("/profile use plan");
    expect(await first.ask("one")).toMatchObject({ api: "anthropic", system: "Plan.", tools: ["read"] });
    first.session.setThinkingLevel("low");
    expect(await first.command("/profile status")).toContain("Thinking: low (the profile has high)");

    await first.quit();
    rmSync(file);
    await project.killDaemon();
    const pi = await start({ file: first.session.sessionFile, api: "anthropic" });
    expect(await pi.ask("two")).toMatchObject({ system: "Plan.", tools: ["read"] });
    expect(pi.status).toBe("stack: profile:plan (last good version)");
  });

  test("activates itself before any stack, also with no stack of its own", async ({ project, start }) => {
    project.writeStack(saying("default", "Default.", { autoActivate: true }));
    profile(project, { id: "bare", autoActivate: true, promptStack: null }, `~/${PROFILES}`);
    const bare = await (await start()).ask("one");
    expect([bare.api, bare.system.includes("Default.")]).toEqual(["anthropic", false]);

    profile(project, { autoActivate: true });
    expect((await (await start()).ask("two")).system).toBe("Plan.");
    profile(project, { id: "rival", autoActivate: true });
    const pi = await start();
    expect(await pi.turn("three")).toEqual([]);
    expect(pi.notices).toContain("plan.json and rival.json each set autoActivate");
  });

  test("that is wrong says where, and stops only if it would activate itself", async ({ project, start }) => {
    project.writeStack(saying("elsewhere", "Global."), "global");
    profile(project, { id: "default", thinkingLevel: "hgih" });
    profile(project, { promptStack: "elsewhere" });
    const pi = await start();
    expect(await pi.command("/profile validate")).toMatch(
      /default.json:\d+:\d+ thinkingLevel[^]*promptStack.*global:elsewhere/,
    );
    await pi.ask("one");
    profile(project, { tools: ["read"] });
    expect(await pi.command("/preset project:profile:plan")).toContain("tools: is no setting of a profile");

    profile(project, { id: "default", thinkingLevel: "hgih", autoActivate: true });
    expect(await (await start()).turn("two")).toEqual([]);
  });

  test("is saved, follows its stack's rename, and can be forgotten", async ({ project, start }) => {
    profile(project);
    const pi = await start();
    await pi.command("/profile use plan");
    await pi.command("/profile save mine");
    expect(await pi.command("/profile save mine")).toContain("--overwrite");
    expect(await pi.command("/profile save plan --overwrite")).toContain("plan.json");
    expect(await pi.command("/profile save global:mine")).toContain("cannot use a project's stack");
    await project.cli("rename", "plan", "think");
    expect(JSON.parse(project.read(`${PROFILES}/mine.json`))).toEqual({
      ...JSON.parse(project.read(`${PROFILES}/plan.json`)),
      id: "mine",
      name: "mine",
      promptStack: "think",
    });

    await pi.command("/profile forget");
    expect(pi.status).toBe("stack: think");
    expect(await pi.ask("one")).toMatchObject({ api: "anthropic", system: "Plan." });
    expect((await project.cli("fork", "profile:mine", "copy")).code).toBe(0);
    expect(JSON.parse(project.read(".pi/forge/prompt-stacks/copy.json"))).toMatchObject({
      extends: "think",
      thinkingLevel: "high",
    });
  });
});
