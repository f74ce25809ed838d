import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { test, TRUSTED } from "../../support/scratch.ts";

const COMMENTED = `{
  // Why this exists.
  "items": [],
  "name": "Old", // to rename
  "autoActivate": true,
  "id": "a"
}
`;

function stack(id: string, more: object = {}) {
  return { id, items: [], ...more };
}

describe("a save", () => {
  test("of an object keeps comments and key order", ({ scratch, store: { library, writer } }) => {
    scratch.writeStack("a", COMMENTED);
    writer.save("a", stack("a", { autoActivate: true, name: "New" }), library.get("a", TRUSTED).version.revision);
    expect(scratch.readStack("a")).toBe(COMMENTED.replace("Old", "New"));
  });

  test("is refused once the file has changed", ({ scratch, store: { writer } }) => {
    const { revision } = writer.save("a", stack("a")).version;
    scratch.writeStack("a", COMMENTED);
    expect(() => writer.save("a", stack("a"), revision)).toThrow("was changed since you read it");
    expect(() => writer.delete("a", revision)).toThrow("was changed since you read it");
    expect(scratch.readStack("a")).toBe(COMMENTED);
  });

  test.for([
    [stack("a", { mode: "Append" }), "does not load"],
    [stack("b"), 'stack "b" already exists'],
  ] as const)("of %j is refused: %s", ([content, message], { scratch, store: { library, writer } }) => {
    scratch.writeStack("a", COMMENTED);
    scratch.writeStack("b");
    expect(() => writer.save("a", content, library.get("a", TRUSTED).version.revision)).toThrow(message);
    expect(scratch.readStack("a")).toBe(COMMENTED);
  });

  test("over a broken file keeps the broken text as a revision", ({ scratch, store }) => {
    scratch.writeStack("a", '{"id": "a", my notes');
    const { revision } = store.library.get("a", TRUSTED).version;
    store.writer.save("a", stack("a"), revision);
    expect(store.revisions.read("project:a", revision)?.document?.text).toBe('{"id": "a", my notes');
  });

  test("keeps the byte order mark, and an id that a new stack could not have", ({ scratch, store }) => {
    const text = `\uFEFF${COMMENTED.replace('"a"', '"con"')}`;
    scratch.writeStack("con", text);
    store.writer.save("con", text.replace("Old", "New"), store.library.get("con", TRUSTED).version.revision);
    expect(scratch.readStack("con")).toBe(text.replace("Old", "New"));
  });

  test("leaves a legacy stack where it is", ({ scratch, store: { library, writer } }) => {
    const file = scratch.writeStack("a", {}, "legacy");
    const { version } = writer.save("a", stack("a", { name: "New" }), library.get("a", TRUSTED).version.revision);
    expect([version.file, version.stack?.name]).toEqual([file, "New"]);
  });

  test.for(["project", "global"] as const)("never follows a link out of %s storage", (scope, { scratch, store }) => {
    const link = scratch.stackFile("a", scope);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(scratch.write("elsewhere.json", COMMENTED), link);
    const { revision } = store.library.get("a", TRUSTED).version;
    expect(() => store.writer.save("a", stack("a"), revision)).toThrow("leads outside");
    expect(scratch.readStack("a", scope)).toBe(COMMENTED);
  });
});

describe("a new stack", () => {
  test("goes to the scope that its selector names", ({ scratch, store: { writer } }) => {
    expect(writer.save("a", stack("a")).version.file).toBe(scratch.stackFile("a"));
    expect(writer.save("global:a", stack("a")).version.file).toBe(scratch.stackFile("a", "global"));
  });

  test.for([
    ["../a", "not a valid id"],
    ["a".repeat(121), "not a valid id"],
    ["none", "the word for no stack"],
    ["taken", 'stack "taken" already exists'],
    ["old", "old.json already exists"],
    ["Taken", 'stack "taken" already exists'],
    ["OLD", "old.json already exists"],
    ["con", "on Windows"],
    ["LPT1.draft", "on Windows"],
  ] as const)("cannot be named %s", ([id, message], { scratch, store }) => {
    scratch.writeStack("old", { id: "taken" }, "legacy");
    expect(() => store.writer.save(id, stack(id))).toThrow(message);
  });

  test("is not written to a stack folder that links out of the project", ({ scratch, store }) => {
    const outside = dirname(scratch.write("outside/file", ""));
    symlinkSync(outside, join(scratch.paths.project, ".pi"));
    expect(() => store.writer.save("a", stack("a"))).toThrow("leads outside");
    expect(readdirSync(outside)).toEqual(["file"]);
  });

  test("that is a copy keeps the comments, and does not activate itself", ({ scratch, store }) => {
    scratch.writeStack("a", COMMENTED);
    const { version } = store.writer.copy(store.library.get("a", TRUSTED).version, "b");
    expect(version.document?.text).toContain("// Why this exists.");
    expect([version.stack?.id, version.stack?.autoActivate]).toEqual(["b", undefined]);
  });
});

describe("a rename", () => {
  test("changes only the id, and takes the file and the versions along", ({ scratch, store }) => {
    const file = scratch.writeStack("a", COMMENTED);
    const { revision } = store.library.get("a", TRUSTED).version;
    store.writer.rename("a", "b");
    store.writer.rename("b", "c");
    expect(readdirSync(dirname(file))).toEqual(["c.json"]);
    expect(scratch.readStack("c")).toBe(COMMENTED.replace('"a"', '"c"'));
    const { revisions } = scratch.openStore();
    expect(revisions.known().map(({ selector }) => selector)).toEqual(["project:c"]);
    expect([revisions.list("project:c").length, revisions.renamedTo("project:a")]).toEqual([3, "project:c"]);
    expect(revisions.read("project:a", revision)?.document?.text).toBe(COMMENTED);
  });

  test("can be taken back, and frees the old id", ({ scratch, store: { writer, revisions } }) => {
    scratch.writeStack("a", COMMENTED);
    writer.rename("a", "b");
    writer.rename("b", "a");
    writer.save("b", stack("b"));
    expect(scratch.readStack("a")).toBe(COMMENTED);
    expect([revisions.formerSelectors().size, revisions.list("project:b").length]).toEqual([0, 1]);
  });

  test("leaves default.json the name that activates it", ({ scratch, store }) => {
    const file = scratch.writeStack("default");
    expect(store.writer.rename("default", "mine").version.file).toBe(file);
  });

  test.for([
    ["B", 'stack "b" already exists'],
    ["global:c", "keeps the scope"],
    ["my stack", "not a valid id"],
    ["c", "would take this stack's place"],
  ] as const)("to %s is refused", ([id, message], { scratch, store }) => {
    for (const folder of ["project", "legacy"] as const) scratch.writeStack("a", COMMENTED, folder);
    scratch.writeStack("b");
    expect(() => store.writer.rename("a", id)).toThrow(message);
    expect(scratch.readStack("a")).toBe(COMMENTED);
  });
});

describe("revisions", () => {
  test("that cannot be kept stop a delete, but no save and no turn", async ({ scratch, store }) => {
    mkdirSync(scratch.paths.state, { recursive: true });
    writeFileSync(join(scratch.paths.state, "revisions"), "");
    scratch.writeStack("a", COMMENTED);
    store.writer.save("a", stack("a", { name: "New" }), store.library.get("a", TRUSTED).version.revision);
    expect((await store.activation.resolve({ selector: "a" }, TRUSTED)).active?.resolved.stack.name).toBe("New");
    expect(() => store.writer.delete("a")).toThrow("a.json stays");
  });

  test("bring a stack back to its own file, or beside the stack that took it", ({ scratch, store: { writer } }) => {
    const file = scratch.writeStack("default", COMMENTED);
    writer.delete("a");
    expect(writer.undelete("a", COMMENTED).version.file).toBe(file);
    writer.delete("a");
    scratch.writeStack("default");
    expect(writer.undelete("a", COMMENTED).version.file).toBe(scratch.stackFile("a"));
  });

  test("hold a deleted stack", ({ scratch, store: { writer, revisions } }) => {
    const file = scratch.writeStack("a", COMMENTED);
    writer.delete("a");
    expect([existsSync(file), revisions.lastGood("project:a")?.document?.text]).toEqual([false, COMMENTED]);
  });

  test("hold the newest 50 versions, edits from outside included", ({ scratch, store: { library, revisions } }) => {
    for (let count = 1; count <= 52; count++) {
      scratch.writeStack("a", { name: "x".repeat(count) });
      library.refresh();
    }
    const kept = revisions.list("project:a").map(({ revision }) => revisions.read("project:a", revision)?.stack?.name);
    expect([kept.length, kept[0]?.length, kept.at(-1)?.length]).toEqual([50, 52, 3]);
  });
});

describe("migration", () => {
  test.for([
    [{}, ["skipped", "copied", "identical"], "Kept", 3],
    [{ dryRun: true, overwrite: true, deleteLegacy: true }, ["overwritten", "copied", "identical"], "Kept", 3],
    [{ deleteLegacy: true }, ["skipped", "copied", "identical"], "Kept", 1],
    [{ overwrite: true, deleteLegacy: true }, ["overwritten", "copied", "identical"], "Old", 0],
  ] as const)("with %j gives %j", ([options, outcomes, name, filesLeft], { scratch, store }) => {
    const legacy = dirname(scratch.writeStack("a", COMMENTED, "legacy"));
    for (const stem of ["b", "c"]) scratch.writeStack(stem, {}, "legacy");
    scratch.writeStack("a", { name: "Kept" });
    scratch.writeStack("c");
    expect(store.writer.migrate(options).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(store.library.get("a", TRUSTED).version.stack?.name).toBe(name);
    expect(existsSync(scratch.stackFile("b"))).toBe(!("dryRun" in options));
    expect(readdirSync(legacy)).toHaveLength(filesLeft);
  });

  test("does not delete a file that the new folder only links to", ({ scratch, store }) => {
    const file = scratch.writeStack("a", COMMENTED, "legacy");
    mkdirSync(scratch.paths.forge.project);
    symlinkSync(dirname(file), dirname(scratch.stackFile("a")));
    store.writer.migrate({ deleteLegacy: true });
    expect(scratch.readStack("a")).toBe(COMMENTED);
  });
});
