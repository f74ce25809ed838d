import { statSync } from "node:fs";
import { expect } from "vitest";
import { longSession } from "../support/sessions.ts";
import { block, example, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const call = { name: "bash", args: { command: "echo hello" } };

test("names the item and macro that broke the cache, ahead of time and after", async ({ project, start }) => {
  project.writeStack({ id: "default", items: [block("echo", "Asked: {{lastUserMessage}}"), history()] });
  const pi = await start();
  expect(await pi.command("/preset validate")).toMatch(/advice.*lastUserMessage.*default: ok/s);
  await pi.ask("one");
  await pi.ask("two");

  expect(await pi.command("/preset cache")).toMatch(
    / 40 +40% +\$0.00\n.*\{\{lastUserMessage}} in item "echo".*Remedy/s,
  );
  const logged = JSON.parse((await project.cli("requests", "--json")).stdout);
  expect(logged[1]).toMatchObject({
    kind: "first",
    stack: { selector: "project:default" },
    usage: { cacheRead: 40 },
    cache: { break: { kind: "macro", itemId: "echo", macro: "lastUserMessage" } },
  });
});

test("the mirror shows no break over six turns of tool calls, and a retry", async ({ project, start }) => {
  project.writeStack(example("default"));
  const pi = await start();
  project.provider.willReply({ status: 503 });
  for (let turn = 0; turn < 6; turn++) {
    project.provider.willReply({ call }, { text: "done" });
    await pi.turn(`Turn ${turn}`);
  }
  const forge = await project.connect();

  await expect.poll(() => forge.requests.list.query()).toHaveLength(13);
  const [, ...later] = await forge.requests.list.query();
  expect(later.slice(0, 3).map(({ kind }) => kind)).toEqual(["retry", "follow-up", "first"]);
  for (const { cache } of later)
    expect(cache).toEqual({ ...cache, sharedTokens: cache?.previousTokens, break: undefined });
  expect(await pi.command("/preset cache")).toContain("No cache break");
});

test("tells a stack edit, changed tools, a sliding window, a depth rule and compaction apart", async ({
  project,
  start,
}) => {
  const pi = await start();
  const forge = await project.connect();
  const causeUnder = async (stack: object, turns: number) => {
    project.writeStack({ id: "default", items: [block("main", "Ours."), history()], ...stack });
    for (let turn = 0; turn < turns; turn++) await pi.ask("hello there");
    await expect.poll(async () => (await forge.requests.list.query()).at(-1)?.usage).toBeDefined();
    return (await forge.requests.list.query()).at(-1)?.cache?.break;
  };
  const rules = [{ id: "fade", stage: "history", pattern: "hello", replace: "…", minDepth: 2 }];

  expect(await causeUnder({}, 2)).toBeUndefined();
  expect(await causeUnder({ items: [block("main", "New.")] }, 1)).toMatchObject({ kind: "stack-edit", itemId: "main" });
  expect(await causeUnder({ tools: { allow: ["read"] } }, 1)).toMatchObject({
    kind: "tools",
    message: "The tool definitions changed with the stack.",
  });
  const windowed = await causeUnder({ items: [history({ maxMessages: 3 })] }, 2);
  expect(windowed).toMatchObject({ kind: "history-window", itemId: "history" });
  expect(await causeUnder({ regex: { rules } }, 2)).toMatchObject({ kind: "rule", ruleId: "fade" });
  await causeUnder({}, 1);
  await pi.session.compact();
  expect(await causeUnder({}, 1)).toMatchObject({ kind: "compaction" });
});

test.for(["openai", "anthropic"] as const)(
  "saves a long payload whole and masked (%s)",
  async (api, { project, start }) => {
    const key = "sk-ant-api03-Zm9yZ2VkRm9yVGVzdGluZzEyMzQ1";
    const prompt = `${"Long words. ".repeat(4200)}The key is ${key}.`;
    project.writeStack(saying("default", prompt));
    const pi = await start({ api, file: longSession(project, 200) });
    await pi.command("/payload next save=out/my payload.json");
    const image = {
      type: "image",
      mimeType: "image/gif",
      data: "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
    };
    const sent = await pi.ask("Look", { images: [image] });

    const saved = JSON.parse(project.read("out/my payload.json"));
    const expected = JSON.parse(sent.raw.replace(key, "[redacted]"));
    expect(sent.messages).toHaveLength(201);
    expect(JSON.stringify(saved.messages.pop())).toMatch(/Look.*\[binary data/);
    expect(saved).toEqual({ ...expected, messages: expected.messages.slice(0, -1) });
    expect(statSync(project.path("out/my payload.json")).mode & 0o777).toBe(0o600);
  },
);

test("captures once, with no stack too, and not after cancel", async ({ project, start }) => {
  const pi = await start();
  await pi.command("/intercept");
  expect(await pi.command("/payload status")).toBe("A capture is armed.");
  await pi.ask("first words");
  await expect.poll(() => pi.notices).toContain("first words");

  await pi.ask("second words");
  await pi.command("/payload next");
  await pi.command("/payload cancel");
  await pi.ask("third words");
  expect(pi.notices).not.toContain("second words");
  const logged = await (await project.connect()).requests.list.query();
  expect(logged.map(({ hasPayload }) => hasPayload)).toEqual([true, false, false]);
});
