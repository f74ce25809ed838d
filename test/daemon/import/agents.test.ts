import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect } from "vitest";
import { importInput, type ImportOptions } from "../../../daemon/client/import-input.ts";
import { entriesOf, readMarkdown } from "../../../daemon/import/agents/front-matter.ts";
import { AgentImport, agentSources } from "../../../daemon/import/agents/importer.ts";
import type { ImportRequest } from "../../../daemon/import/conversion.ts";
import { requireLoaded } from "../../../daemon/store/resolve.ts";
import { importJobs } from "../../../daemon/worker/imports.ts";
import { SEEDED } from "../../support/properties.ts";
import { test as base, TRUSTED } from "../../support/scratch.ts";
import { HISTORY, preset, upload } from "../../support/tavern.ts";

const markdown = (front: string, body = "Check the tide table.") => `---\n${front}\n---\n${body}\n`;

const test = base
  .extend("send", ({ scratch, store }) => async (request: ImportRequest) => {
    const sources = (await agentSources(request, importJobs))!;
    return new AgentImport({ paths: scratch.paths, ...store }, request, async () => []).run(sources, importJobs);
  })
  .extend(
    "run",
    ({ scratch, send }) =>
      (path: string, options: ImportOptions = {}) =>
        send(importInput(scratch.paths.project, path, options)),
  )
  .extend("stackOf", ({ store }) => (id: string) => {
    store.library.invalidate();
    return requireLoaded(store.library.get(id, TRUSTED).resolution).stack;
  });

const NONE = { deny: ["*"] };

test.for([
  [".claude/agents/a.md", "tools: Read, Grep, Glob", { allow: ["read", "grep", "find"] }],
  [".claude/agents/a.md", "tools: []", NONE],
  [".claude/agents/a.md", "tools:", NONE],
  [".claude/agents/a.md", "tools: WebFetch, Task", NONE],
  [".claude/agents/a.md", "tools: Read, Bash(git diff:*, git log:*)", { allow: ["read"] }],
  [".claude/agents/a.md", "tools: Read, Write\ndisallowedTools: Write", { allow: ["read"] }],
  [
    ".claude/agents/a.md",
    "disallowedTools: Bash(rm *), mcp__sea-charts",
    { deny: ["bash", "powershell", "mcp__sea_charts__*"] },
  ],
  [".claude/agents/a.md", "permissionMode: plan", { allow: ["read", "grep", "find", "ls"] }],
  [".claude/agents/a.md", "description: Use when: always", undefined],
  [".claude/agents/a.md", "  name: a\n  tools: Read", { allow: ["read"] }],
  [".claude/agents/a.md", "disallowedTools: Write Edit", { deny: ["write", "edit"] }],
  [".claude/agents/a.md", "disallowedTools:\n\t- Write # no", { deny: ["write"] }],
  [".opencode/agent/a.md", "tools: {write: false, edit: true}", { deny: ["edit", "write"] }],
  [".opencode/agent/a.md", "tools:\n  write: false", { deny: ["edit", "write"] }],
  [".opencode/agents/a.md", "permission:\n  bash:\n    'git *': allow\n    '*': ask", { deny: ["bash", "powershell"] }],
  [".opencode/agents/a.md", "permission:\n  '*': deny\n  read: allow\n  edit: ask", { allow: ["read"] }],
  [".opencode/agents/a.md", "permission: [", NONE],
  [".github/agents/a.agent.md", "tools: ['search', 'githubRepo']", { allow: ["grep", "find"] }],
  [".github/agents/a.agent.md", "tools: ['web/fetch']", NONE],
  [".pi/agents/a.md", "tools: read, ls", { allow: ["read", "ls"] }],
] as const)("%s with %j permits no more than it did", async ([path, front, tools], { scratch, run, stackOf }) => {
  scratch.write(`project/${path}`, markdown(front));
  await run(path);
  expect(stackOf("a").tools).toEqual(tools);
});

test.for(["<!-- generated -->\n---\ntools: Read", "\n---\n# note\ntools: Read"])(
  "front matter in %j is refused",
  (front) => {
    expect(() => readMarkdown(`${front}\n---\nText.`)).toThrow("must start on line 1");
  },
);

test("a comment after an unquoted glob is no part of it", () => {
  expect(entriesOf(readMarkdown(markdown("globs: *.py # python")).fields.globs)).toEqual(["*.py"]);
});

test("maps model, level and sampling, and reports what it cannot", async ({ scratch, run, stackOf }) => {
  const front = "model: acme/big\nvariant: high\ntemperature: 0.2\ntop_p: 0.9\npermission:\n  bash: ask";
  scratch.write("project/.opencode/agent/pilot.md", markdown(front));
  scratch.write("project/.claude/agents/mate.md", markdown("name: first-mate\nmodel: sonnet\neffort: low\nhooks: {}"));
  const { summary } = await run(".");

  expect(stackOf("pilot")).toMatchObject({
    model: "acme/big",
    thinkingLevel: "high",
    sampling: { temperature: 0.2, topP: 0.9 },
  });
  expect(stackOf("first-mate")).toMatchObject({ thinkingLevel: "low", autoActivate: false });
  expect(stackOf("first-mate").model).toBeUndefined();
  expect(summary).toMatch(/no Pi model.*sonnet/);
  expect(summary).toMatch(/nothing like this.*hooks/);
  expect(summary).toMatch(/cannot ask first.*pilot: bash/);
});

test("links a source in the project, and copies any other as literal text", async ({ scratch, run, stackOf }) => {
  const promptOf = (id: string) => stackOf(id).items.find((item) => item.id === "prompt");
  scratch.write("project/.claude/agents/港 口.md", markdown("name: near", "Use ${{ secrets.X }}."));
  const far = scratch.write("home/.claude/agents/far.md", markdown("name: far", "Use {{ this }}."));
  await run(".claude");
  await run(far);

  expect(scratch.readStack("near")).toContain('"file": "../../../.claude/agents/港 口.md"');
  expect(promptOf("far")).toMatchObject({ content: "Use {{ this }}.", template: false });
  scratch.write("project/.claude/agents/港 口.md", markdown("name: near", "Edited by a teammate."));
  expect(promptOf("near")).toMatchObject({ content: "Edited by a teammate." });

  await run(".claude", { id: "global:" });
  expect(scratch.readStack("near", "global")).toContain('"content": "Edited by a teammate."');
});

test("an upload from a browser is linked if the project has the same file", async ({ scratch, send }) => {
  const text = markdown("name: near\ntools: Read");
  scratch.write("project/.claude/agents/near.md", text);
  await send(upload(text, "near.md"));
  expect(scratch.readStack("near")).toContain('"file": "../../../.claude/agents/near.md"');
});

test("makes a stack of each of Pi's presets, but leaves a SillyTavern preset of that name alone", async ({
  scratch,
  run,
  stackOf,
}) => {
  const chart = {
    provider: "acme",
    model: "big",
    thinkingLevel: "high",
    tools: ["read"],
    instructions: "Chart {{it}}.",
  };
  scratch.write("project/.pi/presets.json", JSON.stringify({ chart, idle: { tools: [] } }));
  await run(".pi/presets.json");

  expect(stackOf("chart")).toMatchObject({ mode: "append", model: "acme/big", tools: { allow: ["read"] } });
  expect(stackOf("chart").items[0]).toMatchObject({ content: "Chart {{it}}.", template: false });
  expect(stackOf("idle").tools).toEqual(NONE);
  expect(await agentSources(upload(preset([HISTORY]), "presets.json"), importJobs)).toBeUndefined();
});

test("rules join a stack: always on, for their globs, or disabled", async ({ scratch, run, stackOf }) => {
  scratch.writeStack(
    "team",
    '{\n  // Ours.\n  "schemaVersion": 2,\n  "id": "team",\n  "mode": "append",\n  "items": []\n}\n',
  );
  scratch.write("project/.cursor/rules/always.mdc", markdown("description:\nglobs: **/*\nalwaysApply: false"));
  scratch.write(
    "project/.cursor/rules/typed.mdc",
    `\uFEFF${markdown("globs: *.{ts,tsx},db/**")}`.replaceAll("\n", "\r\n"),
  );
  scratch.write("project/.cursor/rules/manual.mdc", markdown("description: On request: only\nglobs:"));
  scratch.write("project/.claude/rules/sql.md", markdown('paths:\n  - "**/*.sql"'));
  scratch.write("project/.github/instructions/py.instructions.md", markdown('applyTo: "**/*.py,**/*.pyi"'));
  scratch.write("project/node_modules/x/.cursorrules", "Not ours.");
  await expect(run(".")).rejects.toThrow("Name the stack to add them to with --into");
  await run(".", { into: "team" });

  expect(stackOf("team").items.map(({ id, role, enabled, when }) => [id, role, enabled, when?.files])).toEqual([
    ["always", "system", true, undefined],
    ["manual", "system", false, undefined],
    ["sql", "user", true, ["**/*.sql"]],
    ["typed", "user", true, ["**/*.{ts,tsx}", "db/**"]],
    ["py", "user", true, ["**/*.py", "**/*.pyi"]],
  ]);
  const text = scratch.readStack("team");
  expect(text).toContain("// Ours.");
  expect((await run(".", { into: "team" })).summary).toContain("The stack has these already");
  expect(scratch.readStack("team")).toBe(text);
});

test("a bad file or a taken id fails alone, and a dry run writes nothing", async ({ scratch, run }) => {
  scratch.writeStack("taken", { description: "Mine." });
  scratch.write("project/.claude/agents/taken.md", markdown("name: taken"));
  scratch.write("project/.claude/agents/open.md", "---\ntools: Read\nNever closed.");
  scratch.write("project/.claude/agents/good.md", markdown("name: good"));
  expect(await run(".claude", { dryRun: true })).toMatchObject({ written: false, exists: true });
  expect(existsSync(scratch.stackFile("good"))).toBe(false);

  const { stacks, report } = await run(".claude");
  expect(stacks!.map(({ id }) => id)).toEqual(["good"]);
  expect(report).toMatch(/open\.md: Its front matter must[^]*taken\.md: .*already exists/);
  expect(scratch.readStack("taken")).toContain("Mine.");
  expect(readFileSync(join(scratch.paths.forge.project, "import-reports/good.md"), "utf8")).toContain(
    "Claude Code agent",
  );
  await expect(run(".claude/agents/open.md")).rejects.toThrow("front matter");
});

base("globs read the same unquoted, quoted and as a list", async () => {
  const part = fc.constantFrom("*", "**", "src", "*.ts", "*.{ts,tsx}", "{a,b}", "[id].vue", "港");
  const glob = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  await fc.assert(
    fc.property(fc.array(glob, { minLength: 1, maxLength: 4 }), (globs) => {
      const spellings = [
        globs.join(","),
        globs.join(", "),
        `"${globs.join(",")}"`,
        JSON.stringify(globs),
        globs.map((it) => `\n  - ${it}`).join(""),
      ];
      for (const text of spellings)
        expect(entriesOf(readMarkdown(markdown(`globs: ${text}`)).fields.globs)).toEqual(globs);
    }),
    SEEDED,
  );
});
