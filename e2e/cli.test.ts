import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isAlive, type Project, ROOT } from "./support/project.ts";
import { block, example, history, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

async function json(project: Project, ...args: string[]) {
  return JSON.parse((await project.cli(...args, "--json")).stdout);
}

test("init, list, diff and upgrade work with no Pi", async ({ project }) => {
  expect(await project.cli("init", "reviewer")).toMatchObject({ code: 0, stdout: expect.stringContaining("Wrote") });
  expect(await project.cli("init", "reviewer")).toMatchObject({ code: 1, stderr: expect.stringContaining("exists") });
  project.writeStack(saying("old", "Hello {{who}}.", { variables: { who: "Ada" } }));
  project.writeStack(saying("stateful", "{{setsessionvar::mood::calm}}"));

  expect((await json(project, "list")).map(({ id }: any) => id)).toEqual(["old", "reviewer", "stateful"]);
  expect((await project.cli("diff", "old", "reviewer")).stdout).toMatch(/samples.*\n-Hello Ada\.\n/s);
  expect((await project.cli("upgrade", "old")).stdout).toMatch(/\+.*parameters.*--write/s);
  expect(project.readStack("old")).not.toContain("parameters");
  await project.cli("upgrade", "old", "--write");
  expect(JSON.parse(project.readStack("old")).parameters).toEqual({ who: "Ada" });
  expect((await json(project, "preview", "old")).system).toBe("Hello Ada.");

  const before = project.readStack("stateful");
  const refused = await project.cli("upgrade", "stateful", "--write");
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining("setsessionvar") });
  expect(project.readStack("stateful")).toBe(before);
});

test("validate fails on errors, with --strict on warnings, and never on advice", async ({ project }) => {
  project.writeStack({ id: "advised", items: [block("main", "It is {{time}}."), history()] });
  project.writeStack(saying("warned", "{{nobody}}"));
  project.writeStack({ id: "broken", items: [block("main", "Hi", "sytem")] });

  const all = await project.cli("validate");
  expect(all.code).toBe(1);
  expect(all.stdout).toContain(
    'broken.json:7:15 items[0].role: "sytem" is not a role. Use system, user, assistant or custom.',
  );
  expect((await project.cli("validate", "warned", "advised")).code).toBe(0);
  expect(await json(project, "validate", "warned", "--strict")).toMatchObject({ ok: false });
  const advised = await project.cli("validate", "advised", "--strict");
  expect(advised).toMatchObject({ code: 0, stdout: expect.stringContaining("advice") });
});

test("validate checks the project from a subfolder, and does not pass strictly on nothing", async ({ project }) => {
  project.write("src/deep/a.ts", "");
  const inSubfolder = ["validate", "--cwd", "src/deep"];
  expect(await project.cli(...inSubfolder)).toMatchObject({ code: 0, stdout: expect.stringContaining("no stacks") });
  expect(await json(project, ...inSubfolder, "--strict")).toMatchObject({
    ok: false,
    diagnostics: [{ code: "no-stacks" }],
  });

  project.writeStack(saying("poet", "Rhyme."));
  expect(await json(project, ...inSubfolder, "--strict")).toMatchObject({ ok: true, stacks: [{ id: "project:poet" }] });
});

test("settings that do nothing fail a strict check, and two stacks that activate themselves fail any", async ({
  project,
}) => {
  project.writeStack(saying("poet", "Rhyme.", { autoActivate: true }));
  project.write(".pi/forge/prompt-stacks/team/guard.json", saying("guard", "Careful."));
  project.write(".pi/forge/capabilities/shell.json", {});
  expect(await project.cli("validate")).toMatchObject({ code: 0, stdout: expect.stringContaining("team/guard.json") });
  expect(await json(project, "validate", "--strict")).toMatchObject({
    ok: false,
    diagnostics: [{ code: "stack-in-subfolder" }, { code: "no-effect" }],
  });

  project.writeStack(saying("copy", "Rhyme.", { autoActivate: true }));
  const rivals = await project.cli("validate", "poet");
  expect(rivals).toMatchObject({ code: 1, stdout: expect.stringContaining("copy.json and poet.json each set") });
});

test("diff shows a lost rule or policy that the sample request does not", async ({ project }) => {
  const rules = [{ id: "hide", stage: "history", pattern: "sk-.+", replace: "[key]" }];
  project.writeStack(saying("before", "Same.", { tools: { deny: ["deploy"] }, regex: { rules } }));
  project.writeStack(saying("after", "Same.", { regex: { rules: [{ ...rules[0], enabled: false }] } }));

  expect((await json(project, "diff", "before", "after")).diff).toMatch(
    /-tools.deny: \["deploy"\].*-hide.pattern: "sk-/s,
  );
  expect((await project.cli("diff", "before", "before")).stdout).toContain("the same request");
});

test("the home folder is no project: init there writes only a stack that is named global", async ({ project }) => {
  const refused = await project.cli("init", "--cwd", project.home);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("global:ID") });
  expect(existsSync(project.path("~/.pi/forge"))).toBe(false);
  expect(await json(project, "init", "--cwd", project.home, "--id", "global:mine")).toMatchObject({ scope: "global" });
});

test("wrong usage exits 2 and starts nothing; a failure exits 1 with a code", async ({ project }) => {
  for (const args of [[], ["frobnicate"], ["preview"], ["use", "x"], ["ui", "up"], ["import", "x", "--set", "y"]]) {
    expect(await project.cli(...args), args.join(" ")).toMatchObject({ code: 2, stdout: "" });
  }
  expect(await project.cli("use", "--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("--cwd") });
  expect(await json(project, "status")).toEqual({ running: false, pid: null, url: null, sessions: [] });
  expect(existsSync(project.path("~/.pi/forge-state"))).toBe(false);

  const { code, stdout } = await project.cli("preview", "nobody", "--json");
  expect([code, JSON.parse(stdout).error.code]).toEqual([1, "NOT_FOUND"]);
  expect(await project.cli("list", "--cwd", "nowhere")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not a folder"),
  });
});

test("an old Node gets one line", async ({ project }) => {
  const old = project.write("~/old.cjs", 'Object.defineProperty(process.versions, "node", { value: "20.11.0" });');

  expect(await project.node(["--require", old, join(ROOT, "dist/bin.js"), "list"])).toEqual({
    code: 1,
    stdout: "",
    stderr: "pi-forge needs Node 22.19 or newer, and this is Node 20.11.0.\n",
  });
});

test("status, token, ui, logs and stop manage the daemon, from any folder", async ({ project }) => {
  project.writeStack(saying("poet", "Rhyme."));
  const token = (await project.cli("token")).stdout.trim();
  const { url, pid } = await json(project, "status", "--cwd", project.path(".pi/.."));

  const answer = await fetch(`${url}/stacks.list`, { headers: { authorization: `Bearer ${token}` } });
  expect(await answer.json()).toMatchObject({ result: { data: [{ id: "poet" }] } });
  expect((await fetch(`${url}/stacks.list`)).status).toBe(401);
  expect((await fetch((await json(project, "ui")).url)).headers.get("content-type")).toContain("text/html");
  expect(await json(project, "status", "--cwd", project.home)).toMatchObject({ running: false });

  expect(await json(project, "stop")).toEqual({ stopped: true });
  await expect.poll(() => isAlive(pid)).toBe(false);
  const { stdout: log } = await project.cli("logs");
  expect(log).toContain("pi-forge stop was run");
  expect(log).not.toContain(token);
});

test("project modules run only between trust and trust --revoke, as they are on disk", async ({ project }) => {
  const write = (word: string) =>
    project.write(
      ".pi/forge/extensions/word.js",
      `export default (api) => api.registerMacro({ name: "word", render: () => "${word}" });`,
    );
  write("first");
  project.writeStack(saying("poet", "{{word}}"));
  const system = async () => (await json(project, "preview", "poet")).system;

  expect(await system()).toBe("{{word}}");
  await project.cli("trust");
  expect(await system()).toBe("first");
  write("second");
  expect(await system()).toBe("second");
  await project.cli("trust", "--revoke");
  expect(await system()).toBe("{{word}}");
});

test.for(["default", "reviewer"])("preview --json of %s equals what a real Pi then sends", async (id, { project }) => {
  project.write("AGENTS.md", "Indent with tabs.");
  project.writeStack(example(id));
  const pi = project.startPi({ args: ["--stack", id] });
  const session = await pi.sessionId();
  await expect.poll(() => pi.status).toBe(`stack: ${id}`);

  for (const message of ["Before any turn", "After one"]) {
    const preview = await json(project, "preview", id, "--message", message, "--session", session);
    const { system, messages, tools } = await pi.ask(message);
    expect(preview).toMatchObject({ system, messages, tools, diagnostics: [], sample: false });
  }
  expect(project.provider.requests).toHaveLength(2);
  expect((await project.cli("preview", id)).stdout).toContain("are samples");
});

test("use --all switches two Pis that were there before the daemon, and each records it", async ({ project }) => {
  const pis = [project.startPi(), project.startPi()];
  for (const pi of pis) await pi.ask("Hello");
  project.writeStack(saying("poet", "Rhyme."));

  expect(await project.cli("use", "poet", "--all")).toMatchObject({ code: 0 });
  expect((await json(project, "status")).sessions).toMatchObject(Array(2).fill({ activeStack: "poet" }));
  for (const pi of pis) {
    expect((await pi.ask("Again")).system).toBe("Rhyme.");
    expect(project.read((await pi.call("get_state")).sessionFile)).toContain('"activeStackId":"project:poet"');
  }
  await project.cli("use", "none", "--session", await pis[0]!.sessionId());
  expect(pis.map(({ status }) => status)).toEqual([undefined, "stack: poet"]);
});

test("import and /preset import-silly take quoted paths, ~ and every option", async ({ project }) => {
  const prompts = [{ identifier: "main", name: "Main", role: "system", content: "{{char}} greets {{user}}." }];
  const order = [{ identifier: "main", enabled: true }];
  project.write("~/my presets/灯台 one.json", { prompts, prompt_order: [{ character_id: 7, order }] });
  const path = "~/my presets/灯台 one.json";

  expect(await json(project, "import", path, "--dry-run")).toMatchObject({ written: false, kind: "preset" });
  expect(await json(project, "list")).toEqual([]);
  await project.cli("import", path, "--id", "keeper", "--set", "char=Mo", "--set", "user=a=b", "--character-id", "7");
  expect((await json(project, "preview", "keeper")).system).toBe("Mo greets a=b.");

  const pi = project.startPi();
  expect(await pi.command(`/preset import-silly "${path}" --id keeper`)).toContain("--overwrite");
  await pi.command(
    `/preset import-silly ${path} --id keeper --character-id=7 --overwrite --set "char=Old Mo" --set user=Jo`,
  );
  expect(pi.status).toBeUndefined();
  await pi.command("/preset use keeper");
  expect((await pi.ask("Hello")).system).toBe("Old Mo greets Jo.");
});
