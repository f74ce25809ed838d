import { appendFileSync } from "node:fs";
import { expect } from "vitest";
import { longSession } from "../support/sessions.ts";
import { block, HIDE_KEYS, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const KEY = "sk-0123456789abcdefghij";
const RED_DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const READ_NOTES = { call: { name: "read", args: { path: "notes.txt" } } };

function reprinting(id: string, more: object = {}) {
  const task = block("task", "Task: {{lastUserMessage}}", "user");
  return { id, items: [block("main", "Work."), history({ includeLastUserMessage: false }), task], ...more };
}

/** Its system prompt gets one more "I" each time that its macros run. */
const counter = saying("counter", "{{setsessionvar::n::{{getvar::n}}I}}Turn {{n}}");

test("under keep-layout a tool loop only grows, and without it follow-ups get Pi's history", async ({
  project,
  start,
}) => {
  project.write("notes.txt", "Some notes.");
  project.writeStack(reprinting("kept", { context: { followUps: "keep-layout" } }));
  project.writeStack(reprinting("natural"));
  const pi = await start({ flags: { stack: "kept" } });
  project.provider.willReply(READ_NOTES, READ_NOTES);
  const [first, second, third] = (await pi.turn("Look")).map(({ body }) => body.messages);
  const traffic = [{ role: "assistant" }, { role: "tool", content: "Some notes." }];

  expect(second).toMatchObject([...first, ...traffic]);
  expect(third).toMatchObject([...second, ...traffic]);
  expect(JSON.stringify(third)).toContain("Task: Look");

  await pi.runtime.newSession();
  await pi.command("/preset use natural");
  project.provider.willReply(READ_NOTES);
  expect((await pi.turn("Look")).map(({ system, messages }) => [system, ...messages.map(({ text }) => text)])).toEqual([
    ["Work.", "Task: Look"],
    ["Work.", "Look", "", "Some notes."],
  ]);
});

test("a retry after a 503 sends the same request, and runs no macro twice", async ({ project, start }) => {
  project.write("notes.txt", "Some notes.");
  const task = block("task", "{{lastUserMessage}} at {{runtime.populatedAt}}", "user");
  project.writeStack({ ...counter, items: [...counter.items, history({ includeLastUserMessage: false }), task] });
  const pi = await start({ flags: { stack: "counter" } });
  project.provider.willReply({ status: 503 }, READ_NOTES, { status: 503 });
  const [first, firstAgain, followUp, followUpAgain] = await pi.turn("Look");

  expect(firstAgain?.raw).toBe(first!.raw);
  expect(followUpAgain?.raw).toBe(followUp!.raw);
  expect((await pi.ask("Next")).system).toBe("Turn II");
});

test("session variables follow the branch and survive a resume, and a preview changes none", async ({
  project,
  start,
}) => {
  project.writeStack(counter);
  const first = await start({ flags: { stack: "counter" } });
  await first.ask("one");
  expect(await first.command("/preset preview")).toContain("Turn II");
  expect((await first.ask("two")).system).toBe("Turn II");
  await first.quit();

  const pi = await start({ file: first.session.sessionFile });
  expect((await pi.ask("three")).system).toBe("Turn III");
  await pi.session.navigateTree(pi.session.getUserMessagesForForking()[1]!.entryId);
  expect((await pi.ask("another two")).system).toBe("Turn II");
});

test("a session of the in-process pi-forge resumes with its stack and variables", async ({ project, start }) => {
  project.writeStack(saying("default", "The wrong stack."));
  project.writeStack(saying("tale", "In {{scene}} with {{party}}."));
  const file = longSession(project, 2);
  const entries = [
    ["pi-forge-variable-state", { variables: null }],
    ["pi-forge-prompt-stack-state", { activeStackId: "tale" }],
    ["pi-forge-variable-state", { variables: { scene: "the crypt", party: ["Ada"] } }],
  ] as const;
  for (const [index, [customType, data]] of entries.entries()) {
    const place = { id: `m${index + 2}`, parentId: `m${index + 1}`, timestamp: new Date(0) };
    appendFileSync(file, `${JSON.stringify({ type: "custom", ...place, customType, data })}\n`);
  }

  expect((await (await start({ file })).ask("Go on")).system).toBe('In the crypt with ["Ada"].');
});

test("the user's text, images and files arrive whole in both schemas", async ({ project, start }) => {
  const rules = "Mind {{cwd}}. ".repeat(3000).slice(0, 40_000);
  const message = "{{cwd}} {% if %} $& a::b }} 😀".padEnd(200_000, "-");
  project.write("AGENTS.md", rules);
  const context = { kind: "slot", id: "context", role: "system", slot: "project-context" };
  for (const schemaVersion of [1, 2]) {
    const stack = reprinting(`schema${schemaVersion}`, { schemaVersion });
    project.writeStack({ ...stack, items: [context, ...stack.items] });
  }
  const pi = await start();

  for (const id of ["schema1", "schema2"]) {
    await pi.command(`/preset use ${id}`);
    const request = await pi.ask(message, { images: [{ type: "image", mimeType: "image/png", data: RED_DOT }] });
    expect(request.system).toContain(rules);
    expect(request.messages.at(-1)).toEqual({ role: "user", text: `Task: ${message}` });
    expect(request.body.messages.at(-1).content.at(-1).image_url.url).toContain(RED_DOT);
  }
});

test("a key that a tool read reaches no follow-up, later turn, compaction or branch summary", async ({
  project,
  start,
}) => {
  project.write("notes.txt", `token=${KEY}`);
  const rule = { id: "keys", stage: "history", frequency: "request", pattern: "sk-\\w+", replace: "[GONE]" };
  project.writeStack(saying("default", "Work.", { regex: { rules: [rule] } }));
  const pi = await start();
  const sentDuring = async (step: () => Promise<unknown>) => {
    project.provider.requests.length = 0;
    await step();
    const sent = project.provider.requests.map(({ raw }) => raw).join();
    expect(sent).not.toContain(KEY);
    return sent;
  };

  project.provider.willReply(READ_NOTES);
  expect(await sentDuring(() => pi.turn("Read the notes"))).toContain("token=[GONE]");
  await pi.session.executeBash("sed s/token/shell/ notes.txt");
  expect(await sentDuring(() => pi.turn("And now?"))).toMatch(/token=\[GONE\].*shell=\[GONE\]/);
  expect(await pi.command("/preset diagnostics")).toContain("keys: matched 2 times, changed 2 texts");
  expect(JSON.stringify(pi.session.messages)).toContain(KEY);
  expect(await sentDuring(() => pi.session.compact())).toContain("token=[GONE]");

  await pi.runtime.newSession();
  // A branch summary leaves tool results out, so here the model repeats the key.
  project.provider.willReply(READ_NOTES, { text: `It is ${KEY}` });
  await pi.turn("Read the notes");
  const { entryId } = pi.session.getUserMessagesForForking()[0]!;
  expect(await sentDuring(() => pi.session.navigateTree(entryId, { summarize: true }))).toContain("It is [GONE]");
});

test("finalize rules change the stored reply and tool result, and never the user's message", async ({
  project,
  start,
}) => {
  project.write("notes.txt", `token=${KEY}`);
  const roles = ["assistant", "toolResult"];
  const forget = { ...HIDE_KEYS, id: "stored-tokens", effect: "finalize", frequency: undefined, roles };
  project.writeStack(saying("default", "Ours.", { regex: { rules: [HIDE_KEYS, forget] } }));
  const pi = await start();
  project.provider.willReply(READ_NOTES, { text: `It is ${KEY}` });
  await pi.turn(`Is it ${KEY}?`);
  const stored = project.read(pi.session.sessionFile!);

  for (const text of [`Is it ${KEY}?`, "token=[REDACTED]", "It is [REDACTED]"]) expect(stored).toContain(text);
  expect(stored.split(KEY)).toHaveLength(2);
  expect(await pi.command("/preset diagnostics")).toContain("stored-tokens: matched 2 times, changed 2 texts");
});
