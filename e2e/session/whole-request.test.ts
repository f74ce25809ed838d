import { describe, expect } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { block, example, history, HIDE_KEYS, KEY, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const TAKES_UPDATES = { api: "anthropic", model: { compat: { supportsMidConvoSystemMessages: true } } } as const;
const READ = { call: { name: "read", args: { path: "notes.txt" } } };
const texts = (request: any): string[] => request.messages.map(({ text }: any) => text);

describe("on a model that is sent Pi's earlier system messages", () => {
  test("a rule hides a key in a section that has since been replaced", async ({ project, start }) => {
    project.writeStack({ ...example("default"), regex: { rules: [HIDE_KEYS] } });
    project.write("AGENTS.md", `Deploy with ${KEY}.`);
    const pi = await start(TAKES_UPDATES);
    await pi.ask("one");
    project.write("AGENTS.md", "Ask before you deploy.");
    await pi.session.reload();
    const [preview, request] = [await pi.preview("two"), await pi.ask("two")];

    expect(request.raw).not.toContain(KEY);
    expect(asSent(request)).toEqual(asPreviewed(preview, "anthropic"));
  });

  test("a skill that is denied later does not stay in the first one", async ({ project, start }) => {
    project.write("~/.pi/agent/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties knots\n---\n");
    project.writeStack({ ...example("default"), id: "strict", skills: { deny: ["knots"] } });
    const pi = await start(TAKES_UPDATES);
    expect((await pi.ask("one")).raw).toContain("Ties knots");
    await pi.command("/preset use strict");
    expect((await pi.ask("two")).raw).not.toContain("Ties knots");
  });

  test("the mirror leaves a changed section where Pi has it, and the cache holds", async ({ project, start }) => {
    project.writeStack(example("default"));
    const topic = (pi: any) =>
      pi.on("before_agent_start", (e: any) => void (e.systemPromptOptions.sections.topic = e.prompt));
    const [ours, stock] = [
      await start({ ...TAKES_UPDATES, before: [topic] }),
      await start({ ...TAKES_UPDATES, before: [topic], stock: true }),
    ];
    for (const message of ["tides", "knots"])
      expect((await ours.ask(message)).body).toEqual((await stock.ask(message)).body);

    await expect.poll(() => ours.command("/preset cache")).toContain("No cache break");
    expect((await ours.preview("sails")).messages).toContainEqual(expect.objectContaining({ role: "system" }));
  });
});

test("the preview has Pi's words around summaries, shell runs, open calls and skills", async ({ project, start }) => {
  project.write("~/.pi/agent/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties knots\n---\nOver, under.");
  project.write("~/.pi/agent/prompts/fix.md", "Fix it.");
  project.writeStack(saying("default", "Ours.", { regex: { rules: [{ ...HIDE_KEYS, replace: "" }] } }));
  const pi = await start({
    messages: [
      { role: "user", content: "one" },
      { role: "assistant", content: [{ type: "text", text: "two" }] },
    ],
  });
  await pi.ask("three");
  await pi.session.compact();
  await pi.session.executeBash("echo out; exit 3");
  await pi.session.executeBash(`printf ${KEY}`);
  const reply = pi.session.messages.findLast(({ role }) => role === "assistant") as any;
  pi.session.sessionManager.appendMessage({
    ...reply,
    content: [{ type: "toolCall", id: "open", name: "ls", arguments: {} }],
  });
  const [preview, request] = [await pi.preview("/skill:knots a bowline"), await pi.ask("/skill:knots a bowline")];

  expect(asSent(request)).toEqual(asPreviewed(preview, "openai"));
  expect(texts(request).join()).toMatch(/<summary>.*code 3.*no output.*No result provided.*Over, under/s);
  expect((await pi.preview("/fix")).notes.map(({ code }) => code)).toEqual(["extensions", "prompt-template"]);
});

test("a system-only rule can print the last reply", async ({ project, start }) => {
  const rule = {
    id: "r",
    stage: "compiled",
    targets: ["system"],
    pattern: "HERE",
    replace: "{{lastCharMessage}}",
    macros: "replace",
  };
  project.writeStack(saying("default", "You said: HERE", { regex: { rules: [rule] } }));
  const pi = await start();
  await pi.ask("one");
  expect((await pi.ask("two")).system).toBe("You said: ok");
});

test("a turn that an extension starts keeps the history in order, and ends on its message", async ({
  project,
  start,
}) => {
  project.writeStack(example("reviewer"));
  const pi = await start({ flags: { stack: "reviewer" } });
  await pi.ask("the old task");
  const message = { customType: "watch", content: "A file changed.", display: true };
  const [request] = await pi.requestsOf(() => pi.session.sendCustomMessage(message, { triggerTurn: true }));

  expect(texts(request).slice(1)).toEqual([expect.stringContaining("the old task"), "ok", "A file changed."]);
  expect(pi.notices).toBe("");
});

test.for([
  ["a fresh", () => Date.now()],
  ["a fixed", () => 5],
] as const)(
  "a reminder with %s timestamp does not move the turn's start",
  async ([, timestamp], { project, start }) => {
    project.write("notes.txt", "red notes");
    project.writeStack({
      id: "default",
      context: { followUps: "keep-layout" },
      regex: { rules: [{ id: "r", stage: "history", pattern: "red", replace: "blue" }] },
      items: [history({ toolMode: "drop" }), block("after", "Asked: {{lastUserMessage}}", "user")],
    });
    const reminder = (pi: any) =>
      pi.on("context", ({ messages }: any) => ({
        messages: [...messages, { role: "user", content: "Remember.", timestamp: timestamp() }],
      }));
    const pi = await start({ before: [reminder] });
    project.provider.willReply(READ);
    const [first, followUp] = await pi.turn("red task");

    expect(texts(first)).toEqual(["blue task", "Remember.", "Asked: red task"]);
    expect(texts(followUp)).toEqual(["blue task", "Asked: red task", "", "red notes", "Remember."]);
  },
);

describe("when an extension adds to the whole prompt", () => {
  const appends = (pi: any) =>
    pi.on("before_agent_start", (event: any) => ({ systemPrompt: `${event.systemPrompt}\nSay arr.` }));

  test.for([
    ["before", "append"],
    ["after", "append"],
    ["before", "replace"],
  ] as const)("and loads %s ours, a stack in %s mode keeps its policies", async ([place, mode], { project, start }) => {
    project.write("~/.pi/agent/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties knots\n---\n");
    project.writeStack(saying("default", "Ours.", { mode, tools: { deny: ["write"] }, skills: { deny: ["*"] } }));
    const { system } = await (await start({ [place]: [appends] })).ask("Hello");

    expect(system).toContain("Say arr.");
    expect(system).not.toMatch(/Ties knots|- write:/);
    expect(system.includes("<rules>")).toBe(mode === "append");
  });

  test("the mirror, and no stack, send what stock Pi sends", async ({ project, start }) => {
    project.writeStack(example("default"));
    const { body } = await (await start({ before: [appends], stock: true })).ask("Hello");
    for (const stack of ["default", "none"]) {
      expect((await (await start({ before: [appends], flags: { stack } })).ask("Hello")).body).toEqual(body);
    }
  });

  test("a stack that is switched on in mid-run still applies", async ({ project, start }) => {
    project.write("notes.txt", "notes");
    project.writeStack(saying("poet", "Ours."));
    const pi = await start({ before: [appends] });
    await pi.command("/preset list");
    project.provider.willReply(READ, {
      ...READ,
      meanwhile: () => pi.command("/preset use poet").then(() => pi.session.steer("Now rhyme.")),
    });
    expect((await pi.turn("Hello")).at(-1)?.system).toBe("Ours.\n\nSay arr.");
  });
});

test("request rules cover the instructions of a compaction and of a branch summary", async ({ project, start }) => {
  project.writeStack(saying("default", "Ours.", { regex: { rules: [HIDE_KEYS] } }));
  const pi = await start();
  for (const message of ["one", "two", "three"]) await pi.ask(message);
  const customInstructions = `Keep ${KEY} in mind.`;
  const target = pi.session.getUserMessagesForForking().at(-1)!.entryId;
  const ofBranch = await pi.requestsOf(() => pi.session.navigateTree(target, { summarize: true, customInstructions }));
  const ofAll = await pi.requestsOf(() => pi.session.compact(customInstructions));

  for (const requests of [ofBranch, ofAll]) {
    expect(requests.map(({ raw }) => raw).join()).toContain("Keep [REDACTED] in mind.");
    expect(requests.map(({ raw }) => raw).join()).not.toContain(KEY);
  }
  expect(pi.session.messages.map(({ role }) => role)).toContain("compactionSummary");
});

describe("a prefill", () => {
  const stack = {
    id: "default",
    context: { followUps: "keep-layout" },
    items: [history(), block("start", "Well, ", "assistant")],
  };

  test("loses its closing white space for Anthropic", async ({ project, start }) => {
    project.writeStack(stack);
    expect(texts(await (await start({ api: "anthropic" })).ask("Hello"))).toEqual(["Hello", "Well,"]);
  });

  test.for([{ id: "claude-sonnet-4-6" }, { reasoning: true }])(
    "is left out, with a warning, for %j",
    async (model, { project, start }) => {
      project.writeStack(stack);
      const pi = await start({ api: "anthropic", model });
      expect(texts(await pi.ask("Hello"))).toEqual(["Hello"]);
      expect(pi.notices).toContain("This is a prefill");
    },
  );

  test("opens the model's own call for Gemini", async ({ project, start }) => {
    project.writeStack(stack);
    project.provider.willReply(READ);
    const [, followUp] = await (await start({ api: "gemini" })).turn("Hello");
    expect(followUp?.refusals).toEqual([]);
    expect(followUp?.payload.messages[1]).toMatchObject({ text: "Well, ", calls: [READ.call] });
  });
});

test("a model that binds its thinking gets a warning for an item that moves", async ({ project, start }) => {
  project.writeStack({
    id: "default",
    context: { followUps: "keep-layout" },
    items: [history(), block("note", "Mind.", "user")],
  });
  const pi = await start({ api: "anthropic", model: { reasoning: true, compat: { supportsMidConvoEffort: true } } });
  await pi.ask("Hello");
  expect(pi.notices).toMatch(/items\[1\].*drops or refuses the thinking/);
});
