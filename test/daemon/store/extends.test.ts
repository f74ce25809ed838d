import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect } from "vitest";
import { renderTurn } from "../../../daemon/compiler/render.ts";
import { createRegistry } from "../../../daemon/compiler/registry.ts";
import { sampleFacts } from "../../../daemon/compiler/samples.ts";
import { requireLoaded } from "../../../daemon/store/resolve.ts";
import { formatDiagnostic } from "../../../shared/diagnostics.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { type Scratch, test, TRUSTED, UNTRUSTED } from "../../support/scratch.ts";
import { block, history, rule } from "../../support/stacks.ts";

const FOLDER = "project/.pi/forge/prompt-stacks";
const inFile = (id: string, file: string, more = {}) => ({ kind: "block", id, role: "system", file, ...more });
const resolution = (scratch: Scratch, id: string) => scratch.openStore().library.resolve({ id }, TRUSTED);
const stackOf = (scratch: Scratch, id: string) => requireLoaded(resolution(scratch, id)).stack;
const problems = (scratch: Scratch, id: string) => resolution(scratch, id).diagnostics.map(formatDiagnostic);

async function texts(scratch: Scratch, id: string): Promise<string[]> {
  const stack = stackOf(scratch, id);
  const input = { stack, facts: sampleFacts(stack, "/"), registry: createRegistry(), conversation: [] };
  const { turn } = await renderTurn(
    { ...input, sessionVariables: {}, now: 0, random: () => 0 },
    { opening: -1, lastUser: -1, end: 0 },
  );
  return turn.items.map(({ pieces }) => pieces.map(({ text }) => text).join(""));
}

describe("extends", () => {
  test("changes inherited items in place, and puts new ones where they ask to be", ({ scratch }) => {
    scratch.writeStack("base", { items: [block("who", "Who."), block("style", "Style."), history()] });
    scratch.writeStack("a", {
      extends: "base",
      items: [
        { id: "style", enabled: false },
        { ...block("note", "Note."), role: "user" },
        block("last", "Last."),
        { ...block("first", "First."), before: "who" },
        { ...block("x", "X."), after: "who" },
        { ...block("y", "Y."), after: "who" },
      ],
    });
    const { items } = stackOf(scratch, "a");
    expect(items.map(({ id }) => id)).toEqual(["first", "who", "x", "y", "style", "last", history().id, "note"]);
    expect(items[4]).toMatchObject({ content: "Style.", enabled: false });
  });

  test("merges settings by key and rules by id, keeps every deny, and inherits no label", ({ scratch }) => {
    const labels = { name: "Base", description: "All.", autoActivate: true };
    scratch.writeStack("base", {
      ...labels,
      schemaVersion: 2,
      mode: "append",
      parameters: { lang: "Go", style: { a: 1 }, team: "Ferry" },
      tools: { deny: ["bash"] },
      regex: { rules: [rule("x", "y")] },
      later: { a: 1 },
    });
    scratch.writeStack("tools", { schemaVersion: 2, tools: { allow: ["grep"] } });
    const own = { parameters: { lang: "Rust", style: { b: 2 } }, regex: { rules: [{ id: "x", replace: "z" }] } };
    const tools = { allow: ["read", "bash"], deny: ["write"] };
    scratch.writeStack("a", { ...own, extends: ["base", "tools"], items: undefined, tools, later: { b: 2 } });
    const stack = stackOf(scratch, "a");
    expect(stack).toMatchObject({ id: "a", mode: "append", later: { a: 1, b: 2 } });
    expect(stack.parameters).toEqual({ lang: "Rust", style: { b: 2 }, team: "Ferry" });
    expect(stack.tools).toEqual({ allow: ["read", "bash"], deny: ["bash", "write"] });
    expect(stack.regex?.rules).toMatchObject([{ pattern: "x", replace: "z" }]);
    expect(Object.keys(labels).filter((key) => key in stack)).toEqual([]);
  });

  test("takes a shared grandparent once, so that it undoes nothing", ({ scratch }) => {
    scratch.writeStack("base", { items: [block("who", "Base.")] });
    scratch.writeStack("left", { extends: "base", items: [{ id: "who", content: "Left." }] });
    scratch.writeStack("right", { extends: "base" });
    scratch.writeStack("a", { extends: ["left", "right"] });
    expect(stackOf(scratch, "a").items).toMatchObject([{ content: "Left." }]);
  });

  test("lets each item keep its file's syntax, with one set of values", async ({ scratch }) => {
    scratch.writeStack("old", {
      variables: { lang: "Go", team: "Ferry" },
      items: [block("old", "{{upper::{{lang}}}}")],
    });
    const items = [block("new", "{{ parameters.team | upper }}")];
    scratch.writeStack("a", { schemaVersion: 2, extends: "old", parameters: { lang: "Rust" }, items });
    expect(await texts(scratch, "a")).toEqual(["RUST", "FERRY"]);
    expect(problems(scratch, "a")).toEqual([]);
  });

  test("looks only outwards, and past the stack itself", ({ scratch }) => {
    scratch.writeStack("base", { items: [block("who", "Global.")] }, "global");
    scratch.writeStack("base", { extends: "base", items: [block("more", "Project.")] });
    scratch.writeStack("mine", { extends: "base" }, "global");
    scratch.writeStack("only");
    scratch.writeStack("reaches", { extends: "only" }, "global");
    expect(["base", "mine"].map((id) => stackOf(scratch, id).items.length)).toEqual([2, 1]);
    expect(problems(scratch, "reaches").join()).toContain("cannot use a project's stack");
  });

  test.for<[object, string | RegExp]>([
    [
      { extends: "middle" },
      /middle\.json:1:\d+ extends: a > middle > bsae: There is no stack "bsae". Did you mean "base"/,
    ],
    [{ extends: ["base", "loop"] }, "a > loop > a: These stacks extend each other in a circle"],
    [{ extends: "n0" }, `limit of ${LIMITS.extendsDepth} parents`],
    [{ extends: "broken" }, "broken.json:1"],
    [{ extends: 3 }, "must be a stack's id"],
    [{ extends: "base", items: [{ id: "woh", enabled: false }] }, 'items[0].id: "woh" is not inherited'],
    [{ extends: "base", items: [{ ...block("b", ""), before: "nobody" }] }, 'There is no "nobody" to go before'],
    [{ extends: "base", items: [{ id: "who" }, { id: "who" }] }, "is used twice"],
    [{ extends: "base", items: [{ id: "who", role: "sytem" }] }, /a\.json:1:\d+ items\[0\]\.role/],
  ])("%j does not load: %s", ([stack, message], { scratch }) => {
    scratch.writeStack("base", { items: [block("first", ""), block("who", "")] });
    scratch.writeStack("middle", { extends: "bsae" });
    scratch.writeStack("loop", { extends: "a" });
    scratch.writeStack("broken", "{");
    for (let n = 0; n <= LIMITS.extendsDepth; n++) scratch.writeStack(`n${n}`, { extends: `n${n + 1}` });
    scratch.writeStack("a", stack);
    expect(() => stackOf(scratch, "a")).toThrow(message);
  });
});

describe("a block's file", () => {
  test.for([
    "Café {{ x }}\n評審",
    "\uFEFF---\r\ntitle: Role\r\n---\r\n\r\nCafé {{ x }}\r\n評審\r\n",
    "---\n---\n  Café {{ x }}\n評審\n\n",
  ])("that holds %j is literal, trimmed and without front matter", async (text, { scratch }) => {
    scratch.write(`${FOLDER}/角色 text/role.md`, text);
    scratch.writeStack("a", { schemaVersion: 2, items: [inFile("role", "角色 text\\role.md")] });
    expect(await texts(scratch, "a")).toEqual(["Café {{ x }}\n評審"]);
  });

  test("is found from the stack that names it, and as a template has its errors placed in it", async ({
    scratch,
    store,
  }) => {
    scratch.write("home/.pi/forge/role.md", "---\na: 1\n---\nIn {{ lang }}.");
    scratch.writeStack(
      "base",
      { schemaVersion: 2, items: [inFile("role", "../role.md", { template: true })] },
      "global",
    );
    scratch.writeStack("a", { extends: "base", parameters: { lang: "Rust" } });
    expect(await texts(scratch, "a")).toEqual(["In Rust."]);
    await expect(store.activation.resolve({ selector: "base" }, TRUSTED)).rejects.toThrow("role.md:4:4");
  });

  test.for([
    ["gone.md", "There is no file"],
    ["../../../../outside.md", "lies outside"],
    ["link.md", "lies outside"],
    ["latin.md", "not UTF-8"],
    ["..", "not a regular file"],
  ] as const)("%s is a load error", ([name, message], { scratch }) => {
    scratch.write(`${FOLDER}/latin.md`, Buffer.from("é", "latin1"));
    symlinkSync(scratch.write("outside.md", "Private."), `${scratch.root}/${FOLDER}/link.md`);
    scratch.writeStack("a", { items: [inFile("role", name)] });
    expect(() => stackOf(scratch, "a")).toThrow(message);
  });

  test("is out of reach for an untrusted caller's draft", ({ scratch, store }) => {
    const text = JSON.stringify({ items: [inFile("role", scratch.write("project/notes.md", "Private."))] });
    expect(() => requireLoaded(store.library.resolve({ text }, UNTRUSTED))).toThrow("lies outside");
  });
});

test("a change to any part counts at once, and a broken part keeps the last good whole", async ({ scratch, store }) => {
  const file = scratch.write(`${FOLDER}/role.md`, "One.");
  scratch.writeStack("base", { items: [inFile("role", "role.md")] });
  scratch.writeStack("a", { extends: "base" });
  const active = async ({ activation } = store) => (await activation.resolve({ selector: "a" }, TRUSTED)).active!;
  const first = await active();
  scratch.write(`${FOLDER}/role.md`, "Second.");
  expect((await active()).resolved.stack.items).toMatchObject([{ content: "Second." }]);

  rmSync(file);
  scratch.writeStack("a", { extends: "base", name: "Later" });
  const restarted = scratch.openStore();
  const { resolved, stale } = await active(restarted);
  expect([resolved.stack.name, resolved.stack.items[0]?.content]).toEqual([undefined, "Second."]);
  expect(stale).toContain("role.md: There is no file");
  const pinned = restarted.activation.pinned({ selector: first.selector, revision: first.resolved.digest }, TRUSTED);
  expect(pinned.stack.items).toMatchObject([{ content: "One." }]);
});

test("a block's file is saved only over the version that was read, and keeps its line ends", ({ scratch, store }) => {
  const file = scratch.write(`${FOLDER}/role.md`, "\uFEFFOne.\r\n");
  scratch.writeStack("a", { items: [inFile("role", "role.md")] });
  const stack = store.library.get("a", TRUSTED);
  const { path, revision } = store.blockFiles.read(stack, "role.md");
  store.blockFiles.save(stack, [{ path, text: "Two.\n", revision }]);
  expect(readFileSync(file, "utf8")).toBe("\uFEFFTwo.\r\n");
  expect(() => store.blockFiles.save(stack, [{ path, text: "Three.", revision }])).toThrow("was changed since");
  expect(store.blockFiles.read(stack, "../../../../out.md").fault).toContain("lies outside");
  store.blockFiles.save(stack, [{ path: `${path}.unnamed`, text: "" }]);
  expect(store.blockFiles.read(stack, "role.md.unnamed").text).toBeUndefined();
  expect(store.revisions.list("project:a")).toHaveLength(2);
});

test("a block that is moved to a file says the same", async ({ scratch, store }) => {
  const content = "---\nnot: front matter\n---\nIn {{ lang }}.";
  const stack = { schemaVersion: 2, parameters: { lang: "Go" } };
  scratch.writeStack("a", { ...stack, items: [block("role", content)] });
  const before = await texts(scratch, "a");
  const saved = store.library.get("a", TRUSTED);
  const { text, template } = store.blockFiles.propose(saved, "role.md", content);
  scratch.write(`${FOLDER}/role.md`, text);
  scratch.writeStack("a", { ...stack, items: [inFile("role", "role.md", { template })] });
  expect(await texts(scratch, "a")).toEqual(before);
  expect(() => store.blockFiles.propose(saved, "role.md", "Plain.")).toThrow("already exists");
});
