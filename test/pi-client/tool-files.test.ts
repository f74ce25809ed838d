import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import * as pi from "../../node_modules/@earendil-works/pi-coding-agent/dist/core/tools/path-utils.js";
import { toolTarget } from "../../pi-client/request/tool-files.ts";
import { test } from "../support/scratch.ts";

test("a path means the file that it means to Pi's tools", ({ scratch }) => {
  const { project } = scratch.paths;
  const typed = ["Shot 9.41 AM.png", "café.txt", "l'eau.txt", "l'été.txt"];
  const stored = ["Shot 9.41\u202FAM.png", "cafe\u0301.txt", "l\u2019eau.txt", "l\u2019e\u0301te\u0301.txt"];
  for (const name of stored) scratch.write(`project/${name}`, "");
  const url = pathToFileURL(`${project}/a b#1.txt`).href;
  for (const path of [
    ...typed,
    ...stored,
    url,
    `@${url}`,
    "a\u00A0b",
    "@@a",
    "~",
    "@~/a",
    "~a",
    "~\\a",
    "../a",
    "/c/a",
  ]) {
    expect(toolTarget("read", path, project)).toBe(pi.resolveReadPath(path, project));
    expect(toolTarget("write", path, project)).toBe(pi.resolveToCwd(path, project));
  }
  expect(toolTarget("write", "file:///a%2Fb", project)).toBeUndefined();
});
