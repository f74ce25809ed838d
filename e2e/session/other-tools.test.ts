import { expect } from "vitest";
import { saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const allowing = (id: string, ...allow: string[]) => saying(id, id, { tools: { allow } });
const switchOff = (pi: any, ...names: string[]) =>
  pi.setActiveTools(pi.getActiveTools().filter((name: string) => !names.includes(name)));

test.for(["before", "after"] as const)(
  "a tool stays off that an extension %s ours switched off at the start",
  async (place, { project, start }) => {
    project.writeStack(allowing("default", "read", "edit", "grep"));
    const pi = await start({ [place]: [(pi: any) => pi.on("session_start", () => switchOff(pi, "edit", "write"))] });

    expect((await pi.ask("Hello")).tools).toEqual(["read", "grep"]);
    await pi.command("/preset off");
    expect((await pi.ask("Again")).tools).toEqual(["read", "bash"]);
  },
);

test("a tool that is switched off later stays off, across a resume, until it is switched on", async ({
  project,
  start,
}) => {
  project.writeStack(allowing("default", "read", "edit", "grep"));
  const toggles = (pi: any) => {
    pi.registerCommand("less", { handler: () => switchOff(pi, "edit", "grep") });
    pi.registerCommand("more", { handler: () => pi.setActiveTools([...pi.getActiveTools(), "edit"]) });
  };
  const first = await start({ before: [toggles] });
  await first.ask("Hello");
  await first.command("/less");
  expect((await first.ask("Again")).tools).toEqual(["read"]);
  await first.quit();

  const pi = await start({ before: [toggles], file: first.session.sessionFile });
  expect((await pi.ask("Resumed")).tools).toEqual(["read"]);
  await pi.command("/more");
  expect((await pi.ask("More")).tools).toEqual(["read", "edit"]);
});

test.for(["clone", "resume"])(
  "an earlier stack's tools do not come back with a %s",
  async (move, { project, start }) => {
    project.write("~/.pi/agent/settings.json", { defaultTools: ["read", "edit"] });
    project.writeStack(allowing("wide", "bash", "write"));
    project.writeStack(saying("narrow", "narrow", { tools: { deny: ["edit"] } }));
    let pi = await start();
    await pi.command("/preset use wide");
    expect((await pi.ask("Hello")).tools).toEqual(["bash", "write"]);
    await pi.command("/preset use narrow");
    if (move === "clone") await pi.runtime.fork(pi.session.sessionManager.getLeafId()!, { position: "at" });
    else pi = await start({ file: pi.session.sessionFile });

    expect((await pi.ask("Again")).tools).toEqual(["read"]);
    await pi.command("/preset off");
    expect((await pi.ask("Freed")).tools).toEqual(["read", "edit"]);
  },
);
