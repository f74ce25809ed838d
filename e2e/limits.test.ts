import { expect } from "vitest";
import { LIMITS } from "../shared/limits.ts";
import type { Pi } from "./support/pi.ts";
import type { Project } from "./support/project.ts";
import { block, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const HEAP_MB = 384;

/** A Pi whose daemon has a capped heap in each of its threads. */
async function startCapped(project: Project): Promise<Pi> {
  project.env.NODE_OPTIONS = `--max-old-space-size=${HEAP_MB}`;
  const pi = project.startPi();
  await pi.command("/preset list");
  return pi;
}

function writeModule(project: Project, name: string, body: string): void {
  const head = 'import { setTimeout as sleep } from "node:timers/promises";';
  project.write(`~/.pi/forge/extensions/${name}.mjs`, `${head}\nexport default async (api) => { ${body} };`);
}

async function systemUnder(pi: Pi, id: string): Promise<string> {
  await pi.command(`/preset use ${id}`);
  return (await pi.ask("Hello")).system;
}

/** What Pi says about a turn that sends nothing. */
async function refusalUnder(pi: Pi, id: string): Promise<string> {
  await pi.command(`/preset use ${id}`);
  expect(await pi.turn("Hello")).toEqual([]);
  return pi.notices.slice(pi.notices.lastIndexOf("Nothing was sent"));
}

test("a stack file may be 16 MB, and JSON and templates may nest 64 deep", async ({ project }) => {
  const pi = await startCapped(project);
  const { pid } = project.daemon!;
  const prose = "A line of text, as long as most that people write in a prompt.\n".repeat(250_000);
  for (const [name, extra] of Object.entries({ under: 0, over: 1 })) {
    const large = JSON.stringify(saying(`large-${name}`, "Large.", { variables: { prose } }));
    project.write(`.pi/forge/prompt-stacks/large-${name}.json`, large.padEnd(LIMITS.fileBytes + extra));
    const depth = LIMITS.nesting + extra;
    const lists = JSON.parse("[".repeat(depth - 1) + "]".repeat(depth - 1));
    project.writeStack(saying(`deep-${name}`, "Deep.", { lists }));
    const nested = `${"{{trim::".repeat(depth)}Nested.${"}}".repeat(depth)}`;
    project.writeStack({ id: `nested-${name}`, items: [block("nested", nested), block("plain", "Plain.")] });
  }

  expect(await systemUnder(pi, "large-under")).toBe("Large.");
  expect(await pi.command("/preset use large-over")).toContain("limit of 16 MB");
  expect(await systemUnder(pi, "deep-under")).toBe("Deep.");
  expect(await pi.command("/preset use deep-over")).toContain("JSON is nested deeper than the limit of 64");
  expect(await systemUnder(pi, "nested-under")).toBe("Nested.\n\nPlain.");
  expect(await pi.command("/preset use nested-over")).toContain("This is nested deeper than the limit of 64");
  expect(project.runningDaemons()).toEqual([pid]);
});

test("a stack may make 16 million characters, and a call may be 64 MB", async ({ project }) => {
  const variables = { million: "x".repeat(1_000_000) };
  project.writeStack(saying("under", "{{million}}".repeat(16), { variables }));
  project.writeStack(saying("over", `${"{{million}}".repeat(16)}x`, { variables }));
  project.writeStack(saying("doubling", `{{setvar::a::x}}${"{{setvar::a::{{a}}{{a}}}}".repeat(40)}`));
  const pi = await startCapped(project);
  const { pid } = project.daemon!;

  for (const id of ["over", "doubling"]) expect(await refusalUnder(pi, id)).toContain("limit of 16,000,000 characters");
  expect((await systemUnder(pi, "under")).length).toBe(LIMITS.outputChars);

  const forge = await project.connect();
  const callOf = (bytes: number) => {
    const input = { id: "under", padding: "" };
    input.padding = "x".repeat(bytes - JSON.stringify(input).length);
    return forge.stacks.validate.query(input);
  };
  expect(await callOf(LIMITS.rpcBodyBytes)).toMatchObject({ ok: true });
  await expect(callOf(LIMITS.rpcBodyBytes + 1)).rejects.toThrow("limit of 64 MB");
  expect(project.runningDaemons()).toEqual([pid]);
});

test("a rule that backtracks stops its request and is named, and another Pi's turn completes", async ({ project }) => {
  const rule = { id: "greedy", stage: "history", pattern: "(a+)+$", replace: "[run]" };
  project.writeStack(saying("risky", "Risky.", { regex: { rules: [rule] } }));
  project.writeStack(saying("default", "Sound."));
  const [pi, other] = await Promise.all([startCapped(project), startCapped(project)]);
  await pi.command("/preset use risky");
  expect((await pi.ask(`${"a".repeat(16)}!a`)).messages).toEqual([{ role: "user", text: `${"a".repeat(16)}![run]` }]);

  project.provider.requests.length = 0;
  await Promise.all([pi.turn(`${"a".repeat(49)}!`), other.turn("Meanwhile")]);
  expect(project.provider.requests.map(({ system }) => system)).toEqual(["Sound."]);
  expect(pi.notices).toMatch(/Nothing was sent.*"greedy" ran past its time limit of 1\.0 s.*\/preset use none/);
});

// The sleeps share their thread with the limit's timer, so they keep their order however busy the machine is.
test("a module has one time limit to register and another to render", async ({ project }) => {
  project.setLimits({ moduleRegisterMs: 1500, moduleRenderMs: 600 });
  const registering = (name: string, ms: number) => `
    api.registerMacro({ name: "${name}", render: () => "registered" });
    await sleep(${ms});`;
  writeModule(project, "prompt", registering("prompt", 700));
  writeModule(project, "tardy", registering("tardy", 1600));
  writeModule(
    project,
    "waits",
    `api.registerMacro({ name: "wait", render: (ctx) => sleep(Number(ctx.rawArgs[0]), "rendered") });
    const { heap_size_limit } = (await import("node:v8")).getHeapStatistics();
    api.registerMacro({ name: "capped", render: () => heap_size_limit < ${HEAP_MB + 100} * 2 ** 20 });`,
  );
  const main = block("main", "{{prompt}} {{tardy}} {{wait::500}} {{wait::700}} {{capped}}");
  project.writeStack({ id: "default", items: [{ ...main, optional: true }] });
  const pi = await startCapped(project);

  expect((await pi.ask("Hello")).system).toBe("registered {{tardy}} rendered {{wait::700}} true");
  expect(pi.notices).toMatch(/tardy\.mjs.*the limit is 1\.5 s/);
  expect(pi.notices).toMatch(/waits\.mjs.*the limit is 0\.6 s/);
});
