import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as agent from "@earendil-works/pi-coding-agent";
import { expect } from "vitest";
import { toolTarget } from "../../pi-client/request/tool-files.ts";
import { test } from "../support/scratch.ts";

const TYPED = ["Shot 9.41 AM.png", "café.txt", "l'eau.txt", "l'été.txt", "a\u00A0b", "@a"];
const STORED = ["Shot 9.41\u202FAM.png", "cafe\u0301.txt", "l\u2019eau.txt", "l\u2019e\u0301te\u0301.txt", "a b", "a"];
const LOOK_ALIKES = ["会議\u3000メモ.md", "会議 メモ.md", "@types/x.ts", "types/x.ts"];

test("a path means the file that it means to Pi's tools", async ({ scratch }) => {
  const { project: cwd } = scratch.paths;
  const host: any = { ctx: { cwd }, lib: { agent } };
  for (const name of [...STORED, ...LOOK_ALIKES, "a b#1.txt"]) scratch.write(`project/${name}`, "old");
  const url = pathToFileURL(`${cwd}/a b#1.txt`).href;

  // The tools only say which file they would have used.
  let used: string | undefined;
  const operations = {
    access: async (file: string) => void readFileSync(file),
    readFile: async (file: string) => readFileSync((used = file)),
    writeFile: async (file: string) => void (used = file),
    mkdir: async () => {},
  };
  const tools = [agent.createReadTool, agent.createEditTool, agent.createWriteTool].map((create) =>
    create(cwd, { operations }),
  );
  const elsewhere = ["@@a", "~/no such", "@~/no such", "~a", "~\\a", "../a", "/c/a"];
  for (const path of [...TYPED, ...STORED, ...LOOK_ALIKES, url, `@${url}`, ...elsewhere]) {
    for (const tool of tools) {
      used = undefined;
      const input = { path, content: "new", edits: [{ oldText: "old", newText: "new" }] };
      await tool.execute("call", input).catch(() => undefined);
      const target = toolTarget(tool.name, path, host)!;
      expect(tool.name === "write" || existsSync(target) ? target : undefined, `${tool.name} ${path}`).toBe(used);
    }
  }
  expect(toolTarget("write", "file:///a%2Fb", host)).toBeUndefined();
});
