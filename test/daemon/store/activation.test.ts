import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { hasStacks } from "../../../daemon/lifecycle/folders.ts";
import { block } from "../../support/stacks.ts";
import { askerWith, test, TRUSTED, UNTRUSTED } from "../../support/scratch.ts";

const AUTO = { autoActivate: true };

describe("with no choice", () => {
  test.for<[Record<string, object>, Record<string, object>, string | undefined]>([
    [{ a: {} }, {}, undefined],
    [{ a: {}, default: {} }, {}, "project:default"],
    [{ default: { id: "mine" } }, {}, "project:mine"],
    [{ default: { autoActivate: false } }, {}, undefined],
    [{ default: {}, z: AUTO }, {}, "project:z"],
    [{ a: {} }, { default: {} }, "global:default"],
    [{ a: AUTO }, { b: AUTO }, "project:a"],
    [{ default: {} }, { b: AUTO }, "project:default"],
  ])("the project's %j and the global %j give %s", async ([project, global, expected], { scratch, store }) => {
    for (const [stem, stack] of Object.entries(project)) scratch.writeStack(stem, stack);
    for (const [stem, stack] of Object.entries(global)) scratch.writeStack(stem, stack, "global");
    expect((await store.activation.resolve({}, TRUSTED)).active?.selector).toBe(expected);
  });

  test("two flags stop a new conversation, and a running one keeps its stack", async ({
    scratch,
    store: { activation },
  }) => {
    scratch.writeStack("b", AUTO);
    scratch.writeStack("a", AUTO);
    scratch.writeStack("default");
    await expect(activation.resolve({}, TRUSTED)).rejects.toThrow("a.json and b.json each set autoActivate");
    for (const choice of [{ held: "project:b" }, { selector: "b" }, { selector: "b", fresh: true }]) {
      expect((await activation.resolve(choice, TRUSTED)).active).toMatchObject({ selector: "project:b" });
    }
  });

  test.for<[string, string | Buffer, boolean]>([
    ["UTF-16 with the flag", Buffer.from('\ufeff{"autoActivate": true, "items": []}', "utf16le"), true],
    ["UTF-16 with no byte order mark", Buffer.from('{"autoActivate": true, "items": []}', "utf16le"), true],
    ["Latin-1 with the flag", Buffer.from('{"name": "é", "autoActivate": true}', "latin1"), true],
    ["a flag of True", '{"autoActivate": "True", "items": []}', true],
    ["a flag without quotes", "{ autoActivate: true }", true],
    ["a flag that is cut off", '{"autoActivate": tr', true],
    ["UTF-16 with the flag off", Buffer.from('\ufeff{"autoActivate": false, "items": []}', "utf16le"), false],
    ["Latin-1 with no flag", Buffer.from('{"name": "é", "items": []}', "latin1"), false],
    ["a flag of False", '{"autoActivate": "False", "items": []}', false],
    ["broken JSON with no flag", '{"items": [', false],
  ])("a file in %s stops the request or fails alone", async ([, content, stops], { scratch, store }) => {
    scratch.write("project/.pi/forge/prompt-stacks/a.json", content);
    scratch.writeStack("default", {}, "global");
    const outcome = store.activation.resolve({}, TRUSTED);
    if (stops) await expect(outcome).rejects.toThrow(/a\.json.*may be meant to activate itself/);
    else expect((await outcome).active?.selector).toBe("global:default");
  });

  test.for([".pi", ".pi/forge", ".pi/forge/prompt-stacks", ".pi/prompt-stacks", ".pi/forge/prompt-stacks/a.json"])(
    "a dead link at %s stops the request of a session that could have read it",
    async (name, { scratch, store }) => {
      const link = join(scratch.paths.project, name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync("nowhere", link);
      expect([hasStacks(scratch.paths, true), hasStacks(scratch.paths, false)]).toEqual([true, false]);
      await expect(store.activation.resolve({}, TRUSTED)).rejects.toThrow(/leads nowhere|a\.json: .*no such file/);
      expect(await store.activation.resolve({}, UNTRUSTED)).toEqual({ warnings: [] });
    },
  );

  test("a misspelt flag is named", async ({ scratch, store }) => {
    scratch.writeStack("a", { autoactivate: true, descripton: "" });
    expect((await store.activation.resolve({}, TRUSTED)).warnings).toEqual([
      expect.stringContaining('"autoActivate"?'),
    ]);
  });

  test("an untrusted session gets the global stack", async ({ scratch, store }) => {
    scratch.writeStack("a", AUTO);
    scratch.writeStack("default", {}, "global");
    expect((await store.activation.resolve({}, UNTRUSTED)).active?.selector).toBe("global:default");
  });

  test.for([
    ["default", "{"],
    ["a", '{"autoActivate": true, "items": ['],
    ["a", '{"autoActivate": "true", "items": []}'],
  ] as const)("%s.json holding %s stops the request", async ([stem, text], { scratch, store }) => {
    scratch.writeStack(stem, text);
    await expect(store.activation.resolve({}, TRUSTED)).rejects.toThrow("The stack does not load");
  });

  test("a flagged file that is emptied still activates its last good version", async ({ scratch, store }) => {
    scratch.writeStack("a", AUTO);
    await store.activation.resolve({}, TRUSTED);
    scratch.writeStack("a", "");
    expect((await scratch.openStore().activation.resolve({}, TRUSTED)).active?.stale).toContain("The file is empty");
  });

  test("a stack that vanishes under a session stays in force for it alone", async ({
    scratch,
    store: { activation },
  }) => {
    const file = scratch.writeStack("default");
    const held = (await activation.resolve({}, TRUSTED)).active?.selector;
    rmSync(file);
    expect((await activation.resolve({ held }, TRUSTED)).active?.stale).toBe(
      "default.json no longer holds this stack.",
    );
    expect((await activation.resolve({}, TRUSTED)).active).toBeUndefined();
  });

  test("copying a flagged file does not switch its stack off", async ({ scratch, store: { activation } }) => {
    scratch.writeStack("a", { ...AUTO, name: "original" });
    await activation.resolve({}, TRUSTED);
    scratch.writeStack("a copy", { ...AUTO, id: "a", name: "copy" });
    expect((await activation.resolve({}, TRUSTED)).active).toMatchObject({
      resolved: { stack: { name: "original" } },
      stale: expect.stringContaining("is also the id of"),
    });
  });
});

describe("a chosen stack", () => {
  test.for(["none", "off"])("may be %s", async (selector, { scratch, store }) => {
    scratch.writeStack("default");
    expect(await store.activation.resolve({ selector }, TRUSTED)).toEqual({ warnings: [] });
  });

  test("that breaks keeps its last good version, and cannot be chosen anew", async ({
    scratch,
    store: { activation },
  }) => {
    scratch.writeStack("a", { name: "good" });
    await activation.resolve({ selector: "a" }, TRUSTED);
    scratch.writeStack("a", { name: "bad", mode: "Append" });
    expect((await scratch.openStore().activation.resolve({ selector: "a" }, TRUSTED)).active).toMatchObject({
      resolved: { stack: { name: "good" } },
      stale: expect.stringContaining('"Append" is not a mode'),
    });
    await expect(activation.resolve({ selector: "a", fresh: true }, TRUSTED)).rejects.toThrow("does not load");
  });

  test("that is gone never gives way to the automatic one", async ({ scratch, store }) => {
    scratch.writeStack("default");
    await expect(store.activation.resolve({ selector: "gone" }, TRUSTED)).rejects.toThrow('There is no stack "gone"');
  });

  test("stays at its version for the turn, through an edit and a new daemon", async ({ scratch, store }) => {
    scratch.writeStack("a", { name: "before" });
    const { selector, resolved } = (await store.activation.resolve({ selector: "a" }, TRUSTED)).active!;
    scratch.writeStack("a", { name: "after" });
    const pinned = scratch.openStore().activation.pinned({ selector, revision: resolved.digest }, TRUSTED);
    expect(pinned.stack.name).toBe("before");
  });

  test("is out of an untrusted session's reach, in every version", async ({ scratch, store: { activation } }) => {
    const file = scratch.writeStack("a");
    const { selector, resolved } = (await activation.resolve({ selector: "a" }, TRUSTED)).active!;
    rmSync(file);
    await expect(activation.resolve({ selector }, UNTRUSTED)).rejects.toThrow("not trusted");
    expect(() => activation.pinned({ selector, revision: resolved.digest }, UNTRUSTED)).toThrow("is gone");
  });
});

test("a stack that was renamed is followed under its old selector", async ({ scratch, store }) => {
  scratch.writeStack("a");
  store.writer.rename("a", "b");
  const { active } = await store.activation.resolve({ selector: "project:a" }, TRUSTED);
  expect([active?.selector, active?.stale]).toEqual(["project:b", undefined]);
});

describe("a version with a template error", () => {
  const saying = (content: string, more = {}) => ({
    schemaVersion: 2,
    items: [{ ...block("main", content), ...more }],
  });
  const A = { selector: "a" };

  test.for(["{{ parameters.lnag }}", "${{ secrets.X }}", "{% if a %}"])(
    "such as %s gives way to the last good one, and cannot be chosen",
    async (content, { scratch, store: { activation, library } }) => {
      scratch.writeStack("a", saying(content));
      await expect(activation.resolve(A, TRUSTED)).rejects.toThrow(/template error: a\.json:1:.*"optional": true/);
      for (const text of ["Older.", "Good.", `${content} `, content]) {
        scratch.writeStack("a", saying(text));
        library.refresh();
      }
      expect((await scratch.openStore().activation.resolve(A, TRUSTED)).active).toMatchObject({
        resolved: { stack: { items: [{ content: "Good." }] } },
        stale: expect.stringContaining("items[0].content"),
      });
      await expect(activation.resolve({ ...A, fresh: true }, TRUSTED)).rejects.toThrow("template error");
    },
  );

  test.for([
    saying("{{ a }}", { optional: true }),
    saying("{{ a }}", { enabled: false }),
    { items: [block("main", "{{a}}")] },
  ])("is good all the same as %j", async (stack, { scratch, store }) => {
    scratch.writeStack("a", stack);
    expect((await store.activation.resolve({ ...A, fresh: true }, TRUSTED)).active?.selector).toBe("project:a");
  });

  test("that only a lost module causes brings back no older version", async ({ scratch, store }) => {
    mkdirSync(scratch.paths.state, { recursive: true });
    for (const text of ["Older.", "{{ branch }}"]) {
      scratch.writeStack("a", saying(text));
      await store.activation.resolve(A, askerWith("branch"));
    }
    const { active } = await scratch.openStore().activation.resolve(A, TRUSTED);
    expect(active?.resolved.stack.items[0]?.content).toBe("{{ branch }}");
  });

  test("gives way to the last good one even if no version can be kept", async ({ scratch, store }) => {
    scratch.write("home/.pi/forge-state", "a file where the folder belongs");
    scratch.writeStack("a", saying("Good."));
    await store.activation.resolve(A, TRUSTED);
    scratch.writeStack("a", saying("{{"));
    expect((await store.activation.resolve(A, TRUSTED)).active?.resolved.stack.items[0]?.content).toBe("Good.");
  });
});
