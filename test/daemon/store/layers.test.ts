import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { mayHaveLayers } from "../../../daemon/lifecycle/folders.ts";
import { permits, selectTools } from "../../../shared/policy.ts";
import { NOTHING } from "../../../shared/selector.ts";
import { type Scratch, test, TRUSTED, UNTRUSTED } from "../../support/scratch.ts";
import { block, history, rule } from "../../support/stacks.ts";

const TEAM = "project/.pi/forge/config.json";
const MINE = "project/.pi/forge/config.local.json";
const GLOBAL = "home/.pi/forge/config.json";
const always = (...ids: string[]) => JSON.stringify({ always: ids });
const message = (id: string, role = "user") => ({ ...block(id, id), role });

async function active(scratch: Scratch, selector?: string, asker = TRUSTED) {
  mkdirSync(scratch.paths.state, { recursive: true });
  return (await scratch.openStore().activation.resolve({ selector }, asker)).active;
}

const ids = async (...of: Parameters<typeof active>) => (await active(...of))?.resolved.stack.items.map(({ id }) => id);

test("the layers of all three files apply once each, with a stack, with none, and not with nothing", async ({
  scratch,
}) => {
  for (const id of ["a", "team", "mine"]) scratch.writeStack(id, { items: [block("text", id)] });
  for (const folder of ["project", "global"] as const)
    scratch.writeStack("all", { items: [block("text", folder)] }, folder);
  scratch.write(TEAM, always("team"));
  scratch.write(MINE, `\uFEFF{\r\n// mine\r\n"always": ["mine", "team",],\r\n}`);
  scratch.write(GLOBAL, always("all"));
  const layers = ["team/text", "mine/text", "all/text"];
  expect(await ids(scratch, "a")).toEqual(["text", ...layers]);
  expect([await ids(scratch, "none"), await ids(scratch), await ids(scratch, NOTHING)]).toEqual([
    layers,
    layers,
    undefined,
  ]);
  expect((await active(scratch))?.resolved.stack.items.at(-1)?.content).toBe("global");
  expect(await ids(scratch, "none", UNTRUSTED)).toEqual(["all/text"]);
  expect(await ids(scratch, "team")).toEqual(["text", "mine/text", "all/text"]);
});

test("a layer only narrows", async ({ scratch }) => {
  scratch.writeStack("guard", { items: undefined, tools: { allow: ["read", "g*", "bash"] }, skills: { deny: ["x"] } });
  scratch.writeStack("open", { tools: { allow: ["*"] }, skills: { allow: ["x", "y"] } });
  scratch.writeStack("own", { tools: { allow: ["grep", "write"] } });
  scratch.write(TEAM, always("guard"));
  const catalog = ["read", "bash", "write", "grep"].map((name) => ({
    name,
    description: "",
    baseline: name !== "grep",
  }));
  const [open, own] = [(await active(scratch, "open"))!.resolved.stack, (await active(scratch, "own"))!.resolved.stack];
  expect([selectTools(open.tools, catalog), selectTools(own.tools, catalog)]).toEqual([["read", "bash"], ["grep"]]);
  expect(["x", "y"].filter((name) => permits(open.skills, name))).toEqual(["y"]);
});

test("a stack that extends a layer cannot switch its parts off, and gets none twice", async ({ scratch }) => {
  scratch.writeStack("guard", { items: [block("one", "1"), block("two", "2")], regex: { rules: [rule("x", "y")] } });
  const off = { enabled: false };
  scratch.writeStack("a", {
    extends: "guard",
    items: [{ id: "one", ...off }],
    regex: { rules: [{ id: "x", ...off }] },
  });
  scratch.write(TEAM, always("guard"));
  const { items, regex } = (await active(scratch, "a"))!.resolved.stack;
  expect([...items, ...regex!.rules].flatMap(({ id, enabled }) => (enabled ? id : []))).toEqual([
    "two",
    "guard/one",
    "guard/x",
  ]);
});

test("a layer's messages keep their side of the history, ahead of a prefill", async ({ scratch }) => {
  scratch.writeStack("guard", { items: [message("early"), history(), message("late")] });
  scratch.writeStack("a", { items: [history(), message("task"), message("prefill", "assistant")] });
  scratch.write(TEAM, always("guard"));
  expect(await ids(scratch, "a")).toEqual(["guard/early", history().id, "task", "guard/late", "prefill"]);
  expect(await ids(scratch, "none")).toEqual(["guard/early", `guard/${history().id}`, "guard/late"]);
});

test("a layer's findings point to its file, and a setting that it loses is named", async ({ scratch, store }) => {
  scratch.writeStack("guard", { items: [block("text", "")], thinkingLevel: "high" });
  scratch.writeStack("a", { items: [block("text", "Own.")] });
  scratch.write(TEAM, always("guard"));
  const { active, warnings } = await store.activation.resolve({ selector: "a" }, TRUSTED);
  const at = (index: number) => ({ level: "error" as const, code: "x", message: "", path: ["items", index] });
  expect(active?.resolved.locate([at(0), at(1)])).toMatchObject([
    { file: scratch.stackFile("a"), itemId: "text" },
    { file: scratch.stackFile("guard"), itemId: "guard/text", path: "items[0]" },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/thinkingLevel.*no effect in a layer/)]);
});

describe("in doubt", () => {
  const BREAKS: [string, (scratch: Scratch) => unknown][] = [
    ["a broken layer", (scratch) => scratch.writeStack("guard", "{")],
    [
      "a layer with a template error",
      (scratch) => scratch.writeStack("guard", { schemaVersion: 2, items: [block("b", "{{")] }),
    ],
    ["a deleted layer", (scratch) => rmSync(scratch.stackFile("guard"))],
    ["a broken config", (scratch) => scratch.write(TEAM, '{"always": ["guard"')],
    ["a config of the wrong shape", (scratch) => scratch.write(TEAM, '{"always": "guard"}')],
    ["a config in UTF-16", (scratch) => scratch.write(TEAM, Buffer.from(`\uFEFF${always("guard")}`, "utf16le"))],
  ];
  const setUp = (scratch: Scratch) => {
    scratch.writeStack("guard", { items: [block("text", "Good.")] });
    scratch.write(TEAM, always("guard"));
  };

  test.for(BREAKS)("%s with no good version stops the request", async ([, spoil], { scratch }) => {
    setUp(scratch);
    spoil(scratch);
    expect(mayHaveLayers(scratch.paths, true)).toBe(true);
    await expect(active(scratch, "none")).rejects.toThrow("/preset off --all");
  });

  test.for([...BREAKS, ["an emptied config", (scratch) => scratch.write(TEAM, "")] as (typeof BREAKS)[number]])(
    "%s keeps the last good version, for the next daemon too",
    async ([, spoil], { scratch }) => {
      setUp(scratch);
      const before = (await active(scratch, "none"))!;
      spoil(scratch);
      expect(await active(scratch, "none")).toMatchObject({
        resolved: { digest: before.resolved.digest },
        staleLayers: expect.stringContaining(".json"),
      });
      const pinned = scratch
        .openStore()
        .activation.pinned({ selector: "none", revision: before.resolved.digest }, TRUSTED);
      expect(pinned.stack).toEqual(before.resolved.stack);
    },
  );

  test("a broken config that never named a layer costs only a warning", async ({ scratch, store }) => {
    scratch.write(TEAM, '{"webEditor": {');
    expect(await store.activation.resolve({}, TRUSTED)).toEqual({
      warnings: [expect.stringContaining("config.json:1")],
    });
  });

  test.for(['{"webEditor": {"port": 1}, /* a note */}', always()])("%s needs no daemon", (text, { scratch }) => {
    scratch.write(TEAM, text);
    expect(mayHaveLayers(scratch.paths, true)).toBe(false);
  });
});

test("switching a layer keeps the config's comments, and a personal one stays out of git", ({ scratch, store }) => {
  scratch.writeStack("guard");
  const team = scratch.write(TEAM, '{\n  // ours\n  "webEditorPort": 1\n}');
  for (const owner of ["team", "me"] as const) store.dependents.switchLayer("guard", owner, true);
  expect(readFileSync(team, "utf8")).toContain("// ours");
  expect(readFileSync(join(scratch.paths.forge.project, ".gitignore"), "utf8")).toBe("config.local.json\n");
  store.dependents.switchLayer("guard", "team", false);
  expect(store.dependents.of(store.library.get("guard", TRUSTED), TRUSTED).layerOf).toEqual(["me"]);
  expect(() => store.dependents.switchLayer("guard", "global", true)).toThrow("cannot be a layer for all projects");
});

test("a rename reaches children and config files, and a delete asks first", async ({ scratch, store }) => {
  scratch.writeStack("base", {}, "global");
  scratch.writeStack("taken");
  scratch.writeStack("a", '{"id": "a", /* why */ "extends": ["base"]}');
  scratch.write(GLOBAL, always("base"));
  expect(() => store.writer.delete("base")).toThrow(/parent of project:a, and a layer in .*--force/);
  store.writer.rename("base", "taken");
  expect(scratch.readStack("a")).toMatch(/why \*\/ "extends": \[\s*"global:taken"/);
  expect(store.layerLists.of("global")[0]?.selectors).toEqual(["taken"]);
  expect(store.writer.delete("global:taken", undefined, { force: true }).id).toBe("taken");
});
