import { linkSync, mkdirSync } from "node:fs";
import { describe, expect } from "vitest";
import type { Project } from "./support/project.ts";
import { block, example, history, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

test("replaces, appends to and prepends to Pi's prompt, and leaves it alone when off", async ({ project }) => {
  for (const mode of ["replace", "append", "prepend"]) project.writeStack(saying(mode, "Speak in riddles.", { mode }));
  project.writeStack({ id: "empty", items: [block("nothing", "  ")] });
  const stock = await project.startPi({ stock: true }).ask("Hello");
  const pi = project.startPi();
  const under = async (id: string) => {
    await pi.call("new_session");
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

test("lays messages out around the history, and stores none of them", async ({ project }) => {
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
  const pi = project.startPi();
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
  expect(JSON.stringify(await pi.call("get_messages"))).not.toContain("Earlier talk");
});

function furnish(project: Project): string[] {
  project.write("AGENTS.md", "Indent with tabs.\n\nÉcris en français, 或中文。\n");
  project.write(
    "~/.pi/agent/skills/tides/SKILL.md",
    "---\nname: tides\ndescription: Reads tide <tables>\n---\nLook up.",
  );
  return ["--append-system-prompt", "Sign off with a wave."];
}

describe.each(["openai", "anthropic"] as const)("the mirror on the %s API", (api) => {
  test("sends stock Pi's bytes, and with one more block differs by that block alone", async ({ project }) => {
    const args = furnish(project);
    const converse = async (stock: boolean) => {
      const pi = project.startPi({ api, args, stock });
      project.provider.requests.length = 0;
      project.provider.willReply({ call: { name: "read", args: { path: "AGENTS.md" } } });
      const requests = [...(await pi.turn("Hello")), ...(await pi.turn("Again"))];
      expect(pi.status).toBe(stock ? undefined : "stack: default");
      await pi.quit();
      return requests.map(({ raw }) => raw);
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

test("deleting an item of the mirror removes that section", async ({ project }) => {
  const mirror = example("default");
  project.writeStack({ ...mirror, items: mirror.items.filter((item: any) => item.options?.name !== "docs") });
  const { system } = await project.startPi().ask("Hello");

  expect(system).toContain("<rules>");
  expect(system).not.toContain("<docs>");
});

test("keeps what other extensions add to the prompt, as a section or by force", async ({ project }) => {
  const neighbour = project.write(
    "~/neighbour.js",
    `export default (pi) => pi.on("before_agent_start", (event) => {
      if (event.prompt === "force") return { systemPrompt: event.systemPrompt + "\\n\\nForced words." };
      event.systemPromptOptions.sections.weather = "It rains.";
    });`,
  );
  project.writeStack(saying("default", "Ours."));
  const pi = project.startPi({ args: ["-e", neighbour] });

  expect((await pi.ask("Hello")).system).toBe("Ours.\n\n<weather>\nIt rains.\n</weather>");
  await pi.call("new_session");
  project.provider.willReply({ call: { name: "bash", args: { command: "true" } } });
  expect((await pi.turn("force")).map(({ system }) => system)).toEqual(Array(2).fill("Ours.\n\nForced words."));
});

test("a file edited on disk applies at the next turn", async ({ project }) => {
  project.writeStack(saying("default", "First."));
  const pi = project.startPi();
  project.provider.willReply({
    call: { name: "bash", args: { command: "true" } },
    meanwhile: () => project.writeStack(saying("default", "Second.")),
  });

  expect((await pi.turn("Hello")).map(({ system }) => system)).toEqual(["First.", "First."]);
  expect((await pi.ask("Again")).system).toBe("Second.");
});

test("a policy that no watcher has reported binds the very next request", async ({ project }) => {
  // A write through a second hard link raises no event in the watched folder.
  const file = project.write("~/elsewhere.json", saying("default", "Open."));
  mkdirSync(project.path(".pi/forge/prompt-stacks"), { recursive: true });
  linkSync(file, project.path(".pi/forge/prompt-stacks/default.json"));
  const pi = project.startPi();
  const { tools } = await pi.ask("Hello");

  project.write(file, saying("default", "Narrow.", { tools: { allow: ["read"] } }));
  expect(await pi.ask("Again")).toMatchObject({ system: "Narrow.", tools: ["read"] });
  project.write(file, saying("default", "Open."));
  expect((await pi.ask("Once more")).tools.toSorted()).toEqual(tools.toSorted());
});

test("a half-written file keeps its last good version and tool policy, and names the line", async ({ project }) => {
  const file = project.writeStack(saying("default", "Whole.", { tools: { allow: ["read"] } }));
  const pi = project.startPi();
  await pi.ask("Hello");
  project.write(file, '{\n  "id": "default",\n  "items": [{ "kind": "blo');

  expect(await pi.ask("Again")).toMatchObject({ system: "Whole.", tools: ["read"] });
  expect(pi.notices).toMatch(/last good version.*default\.json:3:/s);
  expect(pi.status).toBe("stack: default (last good version)");
  expect(await pi.command("/preset preview")).toContain("Whole.");
});

test("a selected stack with no good version stops the request, until it is switched off", async ({ project }) => {
  project.write(".pi/forge/prompt-stacks/default.json", { id: "default", items: [block("main", "Hi", "sytem")] });
  const pi = project.startPi();

  expect(await pi.turn("Hello")).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*default\.json:\d+:\d+ items\[0\]\.role: "sytem".*\/preset use none/s);
  await pi.command("/preset off");
  expect((await pi.ask("Hello")).system).toContain("<rules>");
});
