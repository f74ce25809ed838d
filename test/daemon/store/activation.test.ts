import { rmSync } from "node:fs";
import { describe, expect } from "vitest";
import { test, TRUSTED } from "../../support/scratch.ts";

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
  ])("the project's %j and the global %j give %s", ([project, global, expected], { scratch, store }) => {
    for (const [stem, stack] of Object.entries(project)) scratch.writeStack(stem, stack);
    for (const [stem, stack] of Object.entries(global)) scratch.writeStack(stem, stack, "global");
    expect(store.activation.resolve({}, TRUSTED).active?.selector).toBe(expected);
  });

  test("two flags cancel each other, and the user is told", ({ scratch, store }) => {
    scratch.writeStack("a", AUTO);
    scratch.writeStack("b", AUTO);
    expect(store.activation.resolve({}, TRUSTED)).toEqual({ notice: expect.stringContaining("a and b all set") });
  });

  test("an untrusted session gets the global stack", ({ scratch, store }) => {
    scratch.writeStack("a", AUTO);
    scratch.writeStack("default", {}, "global");
    expect(store.activation.resolve({}, { trusted: false }).active?.selector).toBe("global:default");
  });

  test.for([
    ["default", "{"],
    ["a", '{"autoActivate": true, "items": ['],
    ["a", '{"autoActivate": "true", "items": []}'],
  ] as const)("%s.json holding %s stops the request", ([stem, text], { scratch, store }) => {
    scratch.writeStack(stem, text);
    expect(() => store.activation.resolve({}, TRUSTED)).toThrow("The stack does not load");
  });

  test("a flagged file that is emptied still activates its last good version", ({ scratch, store }) => {
    scratch.writeStack("a", AUTO);
    store.activation.resolve({}, TRUSTED);
    scratch.writeStack("a", "");
    expect(scratch.openStore().activation.resolve({}, TRUSTED).active?.stale).toContain("The file is empty");
  });

  test("a stack that vanishes under a session stays in force for it alone", ({ scratch, store: { activation } }) => {
    const file = scratch.writeStack("default");
    const held = activation.resolve({}, TRUSTED).active?.selector;
    rmSync(file);
    expect(activation.resolve({ held }, TRUSTED).active?.stale).toBe("default.json no longer holds this stack.");
    expect(activation.resolve({}, TRUSTED).active).toBeUndefined();
  });

  test("copying a flagged file does not switch its stack off", ({ scratch, store: { activation } }) => {
    scratch.writeStack("a", { ...AUTO, name: "original" });
    activation.resolve({}, TRUSTED);
    scratch.writeStack("a copy", { ...AUTO, id: "a", name: "copy" });
    expect(activation.resolve({}, TRUSTED).active).toMatchObject({
      version: { stack: { name: "original" } },
      stale: expect.stringContaining("is also the id of"),
    });
  });
});

describe("a chosen stack", () => {
  test.for(["none", "off"])("may be %s", (selector, { scratch, store }) => {
    scratch.writeStack("default");
    expect(store.activation.resolve({ selector }, TRUSTED)).toEqual({});
  });

  test("that breaks keeps its last good version, and cannot be chosen anew", ({ scratch, store: { activation } }) => {
    scratch.writeStack("a", { name: "good" });
    activation.resolve({ selector: "a" }, TRUSTED);
    scratch.writeStack("a", { name: "bad", mode: "Append" });
    expect(scratch.openStore().activation.resolve({ selector: "a" }, TRUSTED).active).toMatchObject({
      version: { stack: { name: "good" } },
      stale: expect.stringContaining('"Append" is not a mode'),
    });
    expect(() => activation.resolve({ selector: "a", fresh: true }, TRUSTED)).toThrow("does not load");
  });

  test("that is gone never gives way to the automatic one", ({ scratch, store }) => {
    scratch.writeStack("default");
    expect(() => store.activation.resolve({ selector: "gone" }, TRUSTED)).toThrow('There is no stack "gone"');
  });

  test("stays at its version for the turn, through an edit and a new daemon", ({ scratch, store }) => {
    scratch.writeStack("a", { name: "before" });
    const { selector, version } = store.activation.resolve({ selector: "a" }, TRUSTED).active!;
    scratch.writeStack("a", { name: "after" });
    const pinned = scratch.openStore().activation.pinned({ selector, revision: version.revision }, TRUSTED);
    expect(pinned.stack?.name).toBe("before");
  });

  test("is out of an untrusted session's reach, in every version", ({ scratch, store: { activation } }) => {
    const file = scratch.writeStack("a");
    const { selector, version } = activation.resolve({ selector: "a" }, TRUSTED).active!;
    rmSync(file);
    expect(() => activation.resolve({ selector }, { trusted: false })).toThrow("not trusted");
    expect(() => activation.pinned({ selector, revision: version.revision }, { trusted: false })).toThrow("is gone");
  });
});
