import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { type Access, type Library, loadErrors } from "../../../daemon/store/library.ts";
import { test, TRUSTED } from "../../support/scratch.ts";

function listed(library: Library, access: Access = TRUSTED): string[] {
  return library.list(access).map((entry) => [entry.selector, ...loadErrors(entry).map(({ code }) => code)].join(" "));
}

test("lists the project's stacks, then legacy ones that no file hides, then global ones", ({ scratch, store }) => {
  scratch.writeStack("b");
  scratch.writeStack("a", { id: "named-otherwise" });
  scratch.writeStack("b", { id: "hidden" }, "legacy");
  scratch.writeStack("old", {}, "legacy");
  scratch.writeStack("b", {}, "global");
  scratch.writeStack(".b");
  scratch.writeStack("nested/c");
  expect(listed(store.library)).toEqual(["project:named-otherwise", "project:b", "project:old", "global:b"]);
});

test("a bare id means the project's stack, even a broken one", ({ scratch, store: { library } }) => {
  scratch.writeStack("a", "{");
  scratch.writeStack("a", {}, "global");
  expect(["a", "global:a"].map((id) => library.get(id, TRUSTED).selector)).toEqual(["project:a", "global:a"]);
});

test("an untrusted caller finds global stacks only, and is told why", ({ scratch, store: { library } }) => {
  scratch.writeStack("a");
  scratch.writeStack("b", {}, "global");
  expect(listed(library, { trusted: false })).toEqual(["global:b"]);
  expect(() => library.get("project:a", { trusted: false })).toThrow("this project is not trusted");
});

test("a mistyped id gets a suggestion", ({ scratch, store }) => {
  scratch.writeStack("reviewer");
  expect(() => store.library.get("reveiwer", TRUSTED)).toThrow('Did you mean "reviewer"?');
});

test("two files with one id both fail, and go by their file names", ({ scratch, store }) => {
  scratch.writeStack("a");
  scratch.writeStack("b", { id: "a" });
  expect(listed(store.library)).toEqual(["project:a.json duplicate-stack", "project:b.json duplicate-stack"]);
});

test("what cannot be read costs only itself", ({ scratch, store }) => {
  scratch.writeStack("deep", "[".repeat(10_000));
  scratch.writeStack("good");
  mkdirSync(scratch.stackFile("folder"));
  symlinkSync("nowhere", scratch.stackFile("link"));
  scratch.write("project/.pi/prompt-stacks", "a file where a folder belongs");
  expect(listed(store.library)).toEqual([
    "project:deep nesting-limit",
    "project:folder unreadable",
    "project:good",
    "project:link unreadable",
  ]);
});

test("a file named .pi means no project stacks", ({ scratch, store }) => {
  scratch.write("project/.pi", "");
  expect(listed(store.library)).toEqual([]);
});

test("each lookup sees the disk as it is, and only real changes are announced", ({ scratch }) => {
  const onChange = vi.fn();
  const { library } = scratch.openStore(onChange);
  scratch.writeStack("a", { name: "one" });
  const { version } = library.get("a", TRUSTED);
  scratch.writeStack("a", { name: "one" });
  expect(library.get("a", TRUSTED).version).toBe(version);
  rmSync(join(scratch.paths.project, ".pi"), { recursive: true });
  scratch.writeStack("a", { name: "second" });
  expect(library.get("a", TRUSTED).version.stack?.name).toBe("second");
  expect(onChange).toHaveBeenCalledTimes(2);
});

test("a half-written file stays the stack that it was, for the next daemon too", ({ scratch, store }) => {
  scratch.writeStack("file", { id: "mine" });
  store.library.refresh();
  scratch.writeStack("file", "");
  expect(listed(store.library)).toEqual(["project:mine json-syntax"]);
  expect(listed(scratch.openStore().library)).toEqual(["project:mine json-syntax"]);
});
