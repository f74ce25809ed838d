import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { ImportRequest } from "../../../daemon/import/conversion.ts";
import { Importer } from "../../../daemon/import/importer.ts";
import { importJobs } from "../../../daemon/worker/imports.ts";
import { largePreset } from "../../bench/large-preset.ts";
import { compile } from "../../support/compile.ts";
import { test as base, TRUSTED } from "../../support/scratch.ts";
import { card, HISTORY, order, preset, prompt, script, upload } from "../../support/tavern.ts";

const HARBOR = preset([prompt("Keep the light."), HISTORY]);

type Run = (file: string | object, options?: Partial<ImportRequest>) => ReturnType<Importer["import"]>;

const test = base.extend<{ importer: Importer; run: Run }>({
  importer: ({ scratch, store }, use) => use(new Importer({ paths: scratch.paths, ...store })),
  run: ({ importer }, use) =>
    use((file, options) => importer.import({ ...upload(file), ...options }, importJobs, async () => [])),
});

test("writes an inactive stack, and its report beside the stacks", async ({ run, importer, scratch, store }) => {
  const { report, reportFile, summary } = await run(HARBOR, { id: "default" });

  expect(JSON.parse(scratch.readStack("default"))).toMatchObject({ syntax: "sillytavern", autoActivate: false });
  expect(reportFile).toBe(join(scratch.paths.forge.project, "import-reports/default.md"));
  expect(readFileSync(reportFile!, "utf8")).toBe(report);
  expect(importer.report(store.library.get("default", TRUSTED))).toBe(report);
  expect(summary).toMatch(/^Imported Harbor Tales.json as "default": 2 items \(2 enabled\).*It is not active/s);
});

test("a dry run writes nothing, and lists the orders to choose from", async ({ run, scratch }) => {
  const file = { ...HARBOR, prompt_order: [order(100000, "main"), ...HARBOR.prompt_order] };
  expect(await run(file, { dryRun: true })).toMatchObject({
    id: "harbor-tales",
    written: false,
    characterId: 100001,
    orders: [
      { characterId: 100000, prompts: 1 },
      { characterId: 100001, prompts: 2 },
    ],
  });
  expect(existsSync(scratch.paths.forge.project)).toBe(false);
});

test("replaces a stack only if asked, and keeps its activation and its old version", async ({
  run,
  scratch,
  store,
}) => {
  scratch.writeStack("harbor-tales", { autoActivate: true, description: "Mine." });
  await expect(run(HARBOR)).rejects.toThrow(/already exists.*--overwrite/);
  expect((await run(HARBOR, { dryRun: true })).summary).toContain("needs --overwrite");
  expect(scratch.readStack("harbor-tales")).toContain("Mine.");

  await run(HARBOR, { overwrite: true });
  expect(JSON.parse(scratch.readStack("harbor-tales"))).toMatchObject({ autoActivate: true, syntax: "sillytavern" });
  expect(store.revisions.list("project:harbor-tales")).toHaveLength(2);
});

test("global: puts the stack and the report in the home folder", async ({ run, scratch }) => {
  const { file, reportFile } = await run(card(), { id: "global:mira" });
  expect([file, reportFile].map((path) => path?.startsWith(scratch.paths.forge.global))).toEqual([true, true]);
});

test("a native stack keeps its comments, and does not activate itself", async ({ run, scratch }) => {
  expect(await run('{\n// Mine.\n"id": "poet", "autoActivate": true, "items": []\n}')).toMatchObject({ kind: "stack" });
  expect(scratch.readStack("poet")).toMatch(/\/\/ Mine\..*"autoActivate": false/s);
});

test("regex scripts join the named stack once, and leave the rest of it alone", async ({ run, scratch }) => {
  scratch.writeStack("poet", '{\n// Mine.\n"id": "poet", "variables": { "user": "Ren" }, "items": []\n}');
  const hail = script("hello", "{{user}} hails");
  await expect(run(hail)).rejects.toThrow("Name the stack to add them to with --into.");
  await expect(run(hail, { into: "pote" })).rejects.toThrow('Did you mean "poet"?');

  await run(hail, { into: "poet" });
  const { report } = await run([hail, script("$", "!")], { into: "poet" });
  expect(report).toContain("already has these regex scripts");
  expect(scratch.readStack("poet")).toContain("// Mine.");
  expect((await compile(scratch.readStack("poet"))).messages).toEqual(["user: Ren hails!"]);
});

test("regex scripts add to the stack's report", async ({ run }) => {
  await run(HARBOR);
  const { reportFile } = await run(script("a", "b"), { into: "harbor-tales", fileName: "tidy.json" });
  expect(readFileSync(reportFile!, "utf8")).toMatch(/import of `Harbor Tales.json`.*import of `tidy.json`/s);
});

test("refuses an id or an option that does not fit, and writes nothing", async ({ run, scratch }) => {
  await expect(run(HARBOR, { id: "../up" })).rejects.toThrow("is not a valid id");
  await expect(run(HARBOR, { into: "poet" })).rejects.toThrow("--into does not apply");
  await expect(run(card(), { card: upload(card()) })).rejects.toThrow("--card does not apply");
  expect(existsSync(scratch.paths.forge.project)).toBe(false);
});

test("writes nothing if the report folder is a link out of the project", async ({ run, scratch }) => {
  const outside = join(scratch.root, "outside");
  for (const dir of [outside, scratch.paths.forge.project]) mkdirSync(dir, { recursive: true });
  symlinkSync(outside, join(scratch.paths.forge.project, "import-reports"));

  await expect(run(HARBOR)).rejects.toThrow("import-reports");
  expect(readdirSync(outside)).toEqual([]);
  expect(existsSync(scratch.stackFile("harbor-tales"))).toBe(false);
});

test("a preset of 3 MB and 500 prompts compiles with no macro left", async ({ run, scratch }) => {
  expect((await run(largePreset())).summary).toContain("501 items (451 enabled), 20 regex rules");
  const { system, messages, diagnostics } = await compile(scratch.readStack("harbor-tales"));
  expect([system, ...messages].filter((text) => /\{\{|<USER>/.test(text))).toEqual([]);
  expect(diagnostics).toEqual([]);
});
