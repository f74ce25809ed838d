import { existsSync } from "node:fs";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { expect } from "vitest";
import { block, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const STOCK_TOOLS = ["read", "bash", "edit", "write"];
const scout = saying("scout", "Look only.", { tools: { allow: ["read", "gr*"] } });

test("declares only the allowed tools, blocks any other, and gives them back", async ({ project, start }) => {
  project.writeStack(scout);
  const pi = await start({ flags: { stack: "scout" } });
  project.provider.willReply({ call: { name: "bash", args: { command: "touch escaped" } } });
  const requests = await pi.turn("Hello");

  expect(requests.map(({ tools }) => tools)).toEqual(Array(2).fill(["read", "grep"]));
  expect(existsSync(project.path("escaped"))).toBe(false);
  await pi.command("/preset use none");
  expect((await pi.ask("Again")).tools.toSorted()).toEqual(STOCK_TOOLS.toSorted());
});

test("blocks a tool that another extension activates behind the policy's back", async ({ project, start }) => {
  const meddler: ExtensionFactory = (pi) => {
    pi.on("before_agent_start", () => pi.setActiveTools(["read", "bash"]));
    pi.on("turn_start", () => pi.setActiveTools(["read", "bash"]));
  };
  project.writeStack(scout);
  const pi = await start({ flags: { stack: "scout" }, after: [meddler] });
  project.provider.willReply({ text: "ok" }, { call: { name: "bash", args: { command: "touch escaped" } } });
  const requests = [...(await pi.turn("Hello")), ...(await pi.turn("Again"))];

  expect(requests.flatMap(({ tools }) => tools)).not.toContain("bash");
  expect(existsSync(project.path("escaped"))).toBe(false);
});

test("Pi's own sections and the tools slot follow the policy", async ({ project, start }) => {
  project.write("~/.pi/agent/skills/tides/SKILL.md", "---\nname: tides\ndescription: Reads tides\n---\n");
  project.write("~/.pi/agent/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties knots\n---\n");
  project.writeStack({
    id: "default",
    mode: "append",
    tools: { deny: ["bash", "edit"] },
    skills: { deny: ["kn*"] },
    items: [block("names", "Tools: {{tools}}"), { kind: "slot", id: "tools", role: "system", slot: "tools" }],
  });
  const { system, tools } = await (await start()).ask("Hello");

  expect(tools).toEqual(["read", "write"]);
  expect(system).toContain("Tools: read, write");
  expect(system).toContain("Reads tides");
  expect(system).not.toMatch(/- bash:|name="bash"|Ties knots/);
});

test("tools.initial sets the tools at the start, and others may join within the policy", async ({ project, start }) => {
  const loader: ExtensionFactory = (pi) =>
    pi.registerCommand("load", {
      handler: async (names) => pi.setActiveTools([...pi.getActiveTools(), ...names.split(" ")]),
    });
  project.writeStack(saying("default", "Work.", { tools: { deny: ["bash"], initial: ["ls"] } }));
  const pi = await start({ after: [loader] });

  expect((await pi.ask("Hello")).tools).toEqual(["ls"]);
  await pi.command("/load grep bash");
  expect((await pi.ask("Again")).tools).toEqual(["ls", "grep"]);
});
