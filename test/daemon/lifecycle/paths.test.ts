import { mkdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { afterEach, expect, vi } from "vitest";
import { pathsFor } from "../../../daemon/lifecycle/paths.ts";
import { type Scratch, test } from "../../support/scratch.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function pathsIn({ root }: Scratch, cwd: string, folders: string[] = []) {
  for (const dir of [cwd, ...folders]) mkdirSync(join(root, dir), { recursive: true });
  vi.stubEnv("HOME", join(root, "home"));
  return pathsFor(join(root, cwd));
}

test.for<[string, string, string[], string]>([
  ["the repository's root", "a/b/c", ["a/.git", "a/.pi/forge"], "a"],
  ["the nearest of two", "a/b/c", ["a/.git", "a/.pi/forge", "a/b/.pi/prompt-stacks"], "a/b"],
  ["not one with only Pi's files", "a/b", ["a/.git", "a/.pi/forge", "a/b/.pi/skills"], "a"],
  ["nothing above the repository", "a/b/c", ["a/b/.git", "a/.pi/forge"], "a/b/c"],
  ["a parent, outside any repository", "a/b/c", ["a/.pi/forge"], "a"],
  ["never the home folder", "home/a", ["home/.git", "home/.pi/prompt-stacks"], "home/a"],
  ["nothing above the home folder", "home/a", [".pi/forge"], "home/a"],
])("the project is %s", ([, cwd, folders, project], { scratch }) => {
  expect(relative(scratch.root, pathsIn(scratch, cwd, folders).project)).toBe(project);
});

test("a stack folder that is a dead link still marks the project", ({ scratch }) => {
  pathsIn(scratch, "a/b", ["a/.pi"]);
  symlinkSync("nowhere", join(scratch.root, "a/.pi/forge"));
  expect(pathsIn(scratch, "a/b").project).toBe(join(scratch.root, "a"));
});

test("another user's folder is a project only inside the repository", ({ scratch }) => {
  vi.spyOn(process, "getuid").mockReturnValue(process.getuid!() + 1);
  expect(pathsIn(scratch, "a/b", ["a/.pi/forge"]).project).toBe(join(scratch.root, "a/b"));
  expect(pathsIn(scratch, "a/b", ["a/.git"]).project).toBe(join(scratch.root, "a"));
});
