import { describe, expect } from "vitest";
import { billOf, priceOf } from "../support/anthropic-cache.ts";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { API_NAMES, type Received } from "../support/provider.ts";
import { longSession } from "../support/sessions.ts";
import { block, example, HIDE_KEYS, history, KEY } from "../support/stacks.ts";
import { test } from "./test.ts";

const note = (more: object = {}, text = "Note {{lastUserMessage}}") => ({ ...block("note", text, "user"), ...more });
const stackOf = (...items: object[]) => ({
  id: "default",
  mode: "append",
  context: { followUps: "keep-layout" },
  items,
});
const texts = (request: Received | undefined) => request?.messages.map(({ text }) => text);
const echo = (word: string) => ({ call: { name: "bash", args: { command: `printf ${word}` } } });
const long = (opening: string) => `${opening} ${"so the tide turns ".repeat(100)}`;
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function expectEachToExtendTheLast(requests: Received[]) {
  for (const [index, { payload }] of requests.slice(1).entries()) {
    const before = requests[index]!.payload.messages;
    expect(payload.messages.slice(0, before.length)).toEqual(before);
  }
}

describe("keep", () => {
  test.for(API_NAMES.flatMap((api) => ["keep-layout", "natural"].map((followUps) => [api, followUps] as const)))(
    "makes every request extend the last, and keeps thinking valid, on %s with %s follow-ups",
    async ([api, followUps], { project, start }) => {
      const items = [
        history({ includeLastUserMessage: false }),
        note({ keep: true }),
        { ...note({ keep: true, depth: 1 }, "Mind."), id: "deep" },
      ];
      project.writeStack({ ...stackOf(...items), context: { followUps } });
      const pi = await start({ api, model: { reasoning: true } });
      for (const message of ["one", "two", "three"]) {
        project.provider.willReply({ thinking: "Hm.", ...echo(message) }, { text: "Done." });
        const preview = await pi.preview(message);
        expect(asSent(await pi.ask(message))).toEqual(asPreviewed(preview, api));
      }
      expect(project.provider.requests.flatMap(({ refusals }) => refusals)).toEqual([]);
      expect(texts(project.provider.last)?.filter((text) => text.startsWith("Note"))).toEqual([
        "Note one",
        "Note two",
        "Note three",
      ]);
      expectEachToExtendTheLast(project.provider.requests);
      expect(project.provider.last.staleThinking).toEqual([]);
    },
  );

  test("survives a daemon kill, a resume, an edit, a rename, a fork and compaction", async ({ project, start }) => {
    project.writeStack({ ...stackOf(history(), note({ keep: true })), id: "noted" });
    const first = await start({ flags: { stack: "noted" } });
    await first.ask("one");
    await project.killDaemon();
    await first.ask("two");
    await first.quit();
    project.writeStack({ ...stackOf(history(), note({ keep: true }, "Later")), id: "noted" });
    await (await project.connect()).stacks.rename.mutate({ id: "noted", newId: "renamed" });

    const pi = await start({ file: first.session.sessionFile });
    expect(texts(await pi.ask("three"))).toEqual(["one", "Note one", "ok", "two", "Note two", "ok", "three", "Later"]);
    await pi.runtime.fork(pi.session.getUserMessagesForForking()[1]!.entryId);
    expect(texts(await pi.ask("other"))).toEqual(["one", "Note one", "ok", "other", "Later"]);
    await pi.session.compact();
    expect(texts(await pi.ask("last"))?.slice(1)).toEqual(["ok", "last", "Later"]);
  });

  test("ends when the item is disabled, or the stack is left", async ({ project, start }) => {
    const stack = stackOf(history(), note({ keep: true }));
    for (const id of ["default", "twin"]) project.writeStack({ ...stack, id });
    const pi = await start();
    await pi.ask("one");
    project.writeStack(stackOf(history(), note({ keep: true, enabled: false })));
    expect(texts(await pi.ask("two"))).toEqual(["one", "ok", "two"]);
    project.writeStack(stack);
    expect(await pi.command("/preset use twin")).toMatch(/about 105 tokens will be read again/);
    expect(texts(await pi.ask("three"))).toEqual(["one", "ok", "two", "ok", "three", "Note three"]);
  });

  test.for(["history", "compiled"])(
    "does not get a copy around a %s rule that comes later",
    async (stage, { project, start }) => {
      const stack = stackOf(history({ includeLastUserMessage: false }), note({ keep: true }));
      project.writeStack(stack);
      const pi = await start();
      await pi.ask(KEY, {
        images: [
          {
            type: "image",
            mimeType: "image/png",
            data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
          },
        ],
      });
      project.writeStack({ ...stack, regex: { rules: [{ ...HIDE_KEYS, stage }] } });
      expect((await pi.ask("two")).payload.messages[0]).toMatchObject({
        text: stage === "history" ? "[REDACTED]" : "Note [REDACTED]",
        images: 1,
      });
    },
  );

  test.for([
    ["a depth", {}, { minDepth: 1 }],
    ["a frequency of once a turn", {}, { frequency: "turn" }],
    ["the user's role alone", { role: "custom" }, { roles: ["user"] }],
  ] as const)("gives way to a message that a rule with %s changes", async ([, item, rule], { project, start }) => {
    const stack = stackOf(history({ includeLastUserMessage: false }), note({ keep: true, ...item }));
    project.writeStack(stack);
    const pi = await start();
    await pi.ask(KEY);
    await pi.ask("two");
    project.writeStack({ ...stack, regex: { rules: [{ ...HIDE_KEYS, stage: "history", ...rule }] } });
    expect(texts(await pi.ask("three"))).toEqual(["[REDACTED]", "ok", "Note two", "ok", "Note three"]);
  });

  test("gives way to a message that another extension changes", async ({ project, start }) => {
    project.writeStack(stackOf(history({ includeLastUserMessage: false }), note({ keep: true })));
    let word = "one";
    const rewrite = (event) => ({ messages: JSON.parse(JSON.stringify(event.messages).replace('"one"', `"${word}"`)) });
    const pi = await start({ before: [(api) => void api.on("context", rewrite)] });
    await pi.ask("one");
    word = "gone";
    expect(texts(await pi.ask("two"))).toEqual(["gone", "ok", "Note two"]);
  });

  test("never puts an assistant's copy in the place of the user's message", async ({ project, start }) => {
    const echoed = note({ id: "echo", role: "assistant", keep: true }, "You said {{lastUserMessage}}");
    project.writeStack(stackOf(history({ includeLastUserMessage: false }), echoed, note()));
    const pi = await start();
    await pi.ask("one");
    expect(texts(await pi.ask("two"))?.slice(0, 2)).toEqual(["one", "You said one"]);
  });

  test("warns when a rule is lifted that hid text only from a reprint", async ({ project, start }) => {
    const stack = stackOf(history({ includeLastUserMessage: false }), note({ keep: true }));
    project.writeStack({ ...stack, regex: { rules: [{ ...HIDE_KEYS, stage: "history" }] } });
    const pi = await start();
    await pi.ask(KEY);
    project.writeStack(stack);
    await pi.ask("two");
    expect(pi.notices).toContain("hidden text in this conversation");
  });
});

test.for(["keep-layout", "natural"])(
  "keepToolResults works inside a turn with %s follow-ups, and the session stays whole",
  async (followUps, { project, start }) => {
    project.writeStack({ ...stackOf(history({ keepToolResults: 2, step: 2 })), context: { followUps } });
    project.provider.willReply(...["a", "b", "c", "d", "e"].map(echo));
    const pi = await start({ api: "anthropic" });
    const results = (await pi.turn("Hello")).map(({ messages }) =>
      messages
        .filter(({ role }) => role === "tool")
        .map(({ text }) => text[0])
        .join(""),
    );

    expect(results).toEqual(["", "a", "ab", "abc", "[[cd", "[[cde"]);
    expect(project.provider.last.refusals).toEqual([]);
    expect(JSON.stringify(pi.session.messages)).not.toContain("left out");
    expect(await pi.command("/preset cache")).toMatch(/leaves out older tool results.\n.*how a step works/);
  },
);

describe("on Anthropic's rule", () => {
  const hideOld = { id: "old", stage: "history", pattern: "tide", replace: "sea", minDepth: 3 };

  test.for([
    ["a note after the history", stackOf(history(), note()), 0],
    ["a note at depth 2", stackOf(history(), note({ depth: 2 })), 0],
    ["a note, and turns longer than the look-back", stackOf(history(), note()), 11],
    ["a rule with a depth", { ...stackOf(history()), regex: { rules: [hideOld] } }, 0],
    ["a window with a step", stackOf(history({ maxMessages: 8, step: 4 })), 0],
    ["old results left out", stackOf(history({ keepToolResults: 4, step: 4 }), note()), 2],
    ["the reviewer", { ...example("reviewer"), id: "default" }, 2],
  ] as const)(
    "the history is read from the cache, as the log foresees, with %s",
    async ([, stack, calls], { project, start }) => {
      project.write("notes.txt", long("Notes."));
      project.writeStack(stack);
      const pi = await start({ api: "anthropic" });
      for (let turn = 0; turn < 7; turn++) {
        project.provider.willReply(...Array(calls).fill({ call: { name: "read", args: { path: "notes.txt" } } }), {
          text: long(`Answer ${turn}.`),
        });
        await pi.turn(long(`Question ${turn}.`));
      }
      const bill = billOf(project.provider.requests);
      const log = await (await project.connect()).requests.list.query();
      const foreseen = log.map(({ tokens: { total }, cache }) => {
        const { sharedTokens: cacheRead = 0, writtenTokens: cacheWrite = total } = cache ?? {};
        return { cacheRead, cacheWrite, input: total - cacheRead - cacheWrite };
      });
      const pricePerToken = (usages: typeof bill) =>
        sum(usages.map(priceOf)) / sum(usages.flatMap((usage) => Object.values(usage)));
      const [first, lastTurn] = [bill[0]!, bill.at(-1 - calls)!];

      expect(lastTurn.cacheRead + bill.at(-2 - calls)!.cacheRead).toBeGreaterThan(2 * first.cacheWrite);
      expect(Math.abs(pricePerToken(foreseen) / pricePerToken(bill) - 1)).toBeLessThan(0.05);
    },
  );

  test("an OpenAI-style model with Anthropic's marks gets ours, and any other gets none", async ({
    project,
    start,
  }) => {
    project.writeStack(stackOf(history(), note()));
    const marked = async (compat: object) => {
      const { body } = await (await start({ model: { id: JSON.stringify(compat), compat } })).ask("Hello");
      return body.messages.slice(1).flatMap(({ content }: any) => (content[0].cache_control ? content[0].text : []));
    };
    expect(await marked({ cacheControlFormat: "anthropic" })).toEqual(["Hello", "Note Hello"]);
    expect(await marked({})).toEqual([]);
  });
});

describe("the inspector", () => {
  test("gives a remedy for a changing value that ends the break", async ({ project, start }) => {
    project.writeStack(stackOf(block("note", "Asked: {{lastUserMessage}}"), history()));
    const pi = await start();
    for (const message of ["one", "two"]) await pi.ask(message);
    expect(await pi.command("/preset cache")).toContain('a user item after chat-history, with "keep": true');

    project.writeStack(stackOf(history(), note({ keep: true })));
    for (const message of ["three", "four", "five"]) await pi.ask(message);
    const log = await (await project.connect()).requests.list.query();
    expect(log.map(({ cache }) => cache?.break?.kind)).toEqual([
      undefined,
      "macro",
      "stack-edit",
      undefined,
      undefined,
    ]);
  });

  test("counts a change of thinking level", async ({ project, start }) => {
    project.writeStack(example("default"));
    const pi = await start({ api: "anthropic", model: { reasoning: true } });
    await pi.ask("one");
    pi.session.setThinkingLevel("high");
    await pi.ask("two");
    expect(await pi.command("/preset cache")).toContain("The thinking level changed to high.");
  });

  test("counts a change of a virtual model's route", async ({ project, start }) => {
    project.writeStack(example("default"));
    const routes = [project.addModel({ api: "openai" }), project.addModel({ api: "anthropic" })];
    const router = (pi: any) =>
      pi.registerVirtualModel({
        provider: "router",
        id: "auto",
        name: "Auto",
        route: (_request: any, ctx: any) => ({
          model: ctx.modelRegistry.find(routes[0]!.provider, routes.shift()!.id),
          thinkingLevel: "off",
        }),
      });
    const pi = await start({ before: [router] });
    await pi.session.setModel(pi.session.modelRuntime.getModel("router", "auto")!);
    for (const message of ["one", "two"]) await pi.ask(message);
    expect(await pi.command("/preset cache")).toContain("was routed to offline-anthropic/");
  });

  test("has every turn at once, with the provider's hit rate and cost", async ({ project, start }) => {
    project.writeStack(example("default"));
    const pi = await start({
      model: { id: "priced", cost: { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } } as any,
    });
    for (const turns of [1, 2, 3]) {
      await pi.ask("Hello");
      expect((await pi.command("/preset cache")).match(/ 40% +\$0\.06$/gm)).toHaveLength(turns);
    }
    expect(await pi.command("/preset cache")).toContain("3 requests, 40% of their input from the cache, $0.18");
  });
});

test.for([
  ["as it was left", (text: string) => text],
  ["edited in between", (text: string) => text.replace("red 150", "a red 150")],
] as const)(
  "a long conversation that is resumed %s gets the rules' right results",
  async ([, edit], { project, start }) => {
    project.writeStack({
      ...stackOf(history()),
      regex: { rules: [{ id: "r", stage: "history", pattern: "red", replace: "blue" }] },
    });
    const file = longSession(project, 250, (index) => `red ${index}`);
    const first = await start({ file });
    const before = texts(await first.ask("one"))!;
    await first.quit();
    const forge = await project.connect();
    await expect.poll(() => forge.sessions.list.query()).toEqual([]);
    project.write(file, edit(project.read(file)));

    const expected = before.map((text) => edit(text.replace("blue", "red")).replace("red", "blue"));
    expect(texts(await (await start({ file })).ask("red two"))).toEqual([...expected, "ok", "blue two"]);
  },
);
