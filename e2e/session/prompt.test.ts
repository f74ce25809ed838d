import { linkSync, mkdirSync } from "node:fs";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { describe, expect } from "vitest";
import type { Project } from "../support/project.ts";
import { API_NAMES } from "../support/provider.ts";
import { block, example, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

test("replaces, appends to and prepends to Pi's prompt, and leaves it alone when off", async ({ project, start }) => {
  for (const mode of ["replace", "append", "prepend"]) project.writeStack(saying(mode, "Speak in riddles.", { mode }));
  project.writeStack({ id: "empty", items: [block("nothing", "  ")] });
  const stock = await (await start({ stock: true })).ask("Hello");
  const pi = await start();
  const under = async (id: string) => {
    await pi.runtime.newSession();
    await pi.command(`/preset use ${id}`);
    return pi.ask("Hello");
  };

  expect((await under("replace")).system).toBe("Speak in riddles.");
  expect(pi.status).toBe("stack: replace");
  expect((await under("append")).system).toBe(`${stock.system}\n\nSpeak in riddles.`);
  expect((await under("prepend")).system).toBe(`Speak in riddles.\n\n${stock.system}`);
  expect((await under("empty")).system).toBe(stock.system);
  expect((await under("none")).raw).toBe(stock.raw);
  expect(pi.status).toBeUndefined();
});

test("lays messages out around the history, and stores none of them", async ({ project, start }) => {
  project.writeStack({
    id: "default",
    items: [
      block("main", "You work in {{cwd}}."),
      block("opening", "Earlier talk follows.", "user"),
      block("consent", "Understood.", "assistant"),
      history({ includeLastUserMessage: false }),
      block("task", "Now: {{lastUserMessage}}", "user"),
    ],
  });
  const pi = await start();
  await pi.ask("one");
  const request = await pi.ask("two");

  expect(request.system).toBe(`You work in ${project.dir}.`);
  expect(request.messages.map(({ role, text }) => `${role}: ${text}`)).toEqual([
    "user: Earlier talk follows.",
    "assistant: Understood.",
    "user: one",
    "assistant: ok",
    "user: Now: two",
  ]);
  expect(JSON.stringify(pi.session.messages)).not.toContain("Earlier talk");
});

function furnish(project: Project): string[] {
  project.write("AGENTS.md", "Indent with tabs.\n\nÉcris en français, 或中文。\n");
  project.write(
    "~/.pi/agent/skills/tides/SKILL.md",
    "---\nname: tides\ndescription: Reads tide <tables>\n---\nLook up.",
  );
  return ["Sign off with a wave."];
}

describe.each(API_NAMES)("the mirror on the %s API", (api) => {
  test("sends stock Pi's bytes, and with one more block differs by that block alone", async ({ project, start }) => {
    const appendSystemPrompt = furnish(project);
    const converse = async (stock: boolean) => {
      const pi = await start({ api, appendSystemPrompt, stock });
      project.provider.requests.length = 0;
      project.provider.willReply({ call: { name: "read", args: { path: "AGENTS.md" } } });
      const requests = [...(await pi.turn("Hello")), ...(await pi.turn("Again"))];
      expect(pi.status).toBe(stock ? undefined : "stack: default");
      await pi.quit();
      // The Responses API is told which session a request belongs to.
      return requests.map(({ raw }) => raw.replace(pi.session.sessionId, "SESSION"));
    };
    const stock = await converse(true);
    expect(stock).toHaveLength(3);
    for (const text of ["Indent with tabs", "tide &lt;tables", "with a wave"]) expect(stock[0]).toContain(text);

    const mirror = example("default");
    project.writeStack(mirror);
    expect(await converse(false)).toEqual(stock);

    project.writeStack({ ...mirror, items: mirror.items.toSpliced(1, 0, block("added", "Mind the gap.")) });
    const changed = await converse(false);
    expect(changed.map((raw) => raw.split("Mind the gap.\\n\\n").length)).toEqual([2, 2, 2]);
    expect(changed.map((raw) => raw.replace("Mind the gap.\\n\\n", ""))).toEqual(stock);
  });
});

test("deleting an item of the mirror removes that section", async ({ project, start }) => {
  const mirror = example("default");
  project.writeStack({ ...mirror, items: mirror.items.filter((item: any) => item.options?.name !== "docs") });
  const { system } = await (await start()).ask("Hello");

  expect(system).toContain("<rules>");
  expect(system).not.toContain("<docs>");
});

test("keeps what other extensions add to the prompt, as a section or by force", async ({ project, start }) => {
  const neighbour: ExtensionFactory = (pi) =>
    pi.on("before_agent_start", (event) => {
      if (event.prompt === "force") return { systemPrompt: `${event.systemPrompt}\n\nForced words.` };
      event.systemPromptOptions.sections.weather = "It rains.";
    });
  project.writeStack(saying("default", "Ours."));
  const pi = await start({ after: [neighbour] });

  expect((await pi.ask("Hello")).system).toBe("Ours.\n\n<weather>\nIt rains.\n</weather>");
  await pi.runtime.newSession();
  project.provider.willReply({ call: { name: "bash", args: { command: "true" } } });
  expect((await pi.turn("force")).map(({ system }) => system)).toEqual(Array(2).fill("Ours.\n\nForced words."));
});

test("a file edited on disk applies at the next turn", async ({ project, start }) => {
  project.writeStack(saying("default", "First."));
  const pi = await start();
  project.provider.willReply({
    call: { name: "bash", args: { command: "true" } },
    meanwhile: () => project.writeStack(saying("default", "Second.")),
  });

  expect((await pi.turn("Hello")).map(({ system }) => system)).toEqual(["First.", "First."]);
  expect((await pi.ask("Again")).system).toBe("Second.");
});

test("a policy that no watcher has reported binds the very next request", async ({ project, start }) => {
  // A write through a second hard link raises no event in the watched folder.
  const file = project.write("~/elsewhere.json", saying("default", "Open."));
  mkdirSync(project.path(".pi/forge/prompt-stacks"), { recursive: true });
  linkSync(file, project.path(".pi/forge/prompt-stacks/default.json"));
  const pi = await start();
  const { tools } = await pi.ask("Hello");

  project.write(file, saying("default", "Narrow.", { tools: { allow: ["read"] } }));
  expect(await pi.ask("Again")).toMatchObject({ system: "Narrow.", tools: ["read"] });
  project.write(file, saying("default", "Open."));
  expect((await pi.ask("Once more")).tools.toSorted()).toEqual(tools.toSorted());
});

test("a half-written file keeps its last good version and tool policy, and names the line", async ({
  project,
  start,
}) => {
  const file = project.writeStack(saying("default", "Whole.", { tools: { allow: ["read"] } }));
  const pi = await start();
  await pi.ask("Hello");
  project.write(file, '{\n  "id": "default",\n  "items": [{ "kind": "blo');

  expect(await pi.ask("Again")).toMatchObject({ system: "Whole.", tools: ["read"] });
  expect(pi.notices).toMatch(/last good version.*default\.json:3:/s);
  expect(pi.status).toBe("stack: default (last good version)");
  expect(await pi.command("/preset preview")).toContain("Whole.");
});

test("a selected stack with no good version stops the request, until it is switched off", async ({
  project,
  start,
}) => {
  project.write(".pi/forge/prompt-stacks/default.json", { id: "default", items: [block("main", "Hi", "sytem")] });
  const pi = await start();

  expect(await pi.turn("Hello")).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*default\.json:\d+:\d+ items\[0\]\.role: "sytem".*\/preset use none/s);
  await pi.command("/preset off");
  expect((await pi.ask("Hello")).system).toContain("<rules>");
});
