import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, globSync, lstatSync, readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, vi } from "vitest";
import { isAlive, type Project, ROOT } from "./support/project.ts";
import { prepareRuns } from "./support/runs.ts";
import { test } from "./support/test.ts";

vi.setConfig({ testTimeout: 120_000 });

const bash = (command: string) => ({ call: { name: "bash", args: { command } } });
const saying = (id: string, content: string) => ({
  schemaVersion: 2,
  id,
  items: [{ kind: "block", id: "text", role: "system", content }],
});

function git(project: Project, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: project.dir, encoding: "utf8" });
}

function fingerprint(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => {
    const { size, mtimeMs } = lstatSync(join(folder, name));
    return `${name} ${size} ${mtimeMs}`;
  });
}

async function run(project: Project, ...args: string[]) {
  const outcome = await project.cli("run", "--json", ...args);
  return { ...outcome, report: JSON.parse(outcome.stdout) };
}

function expectNothingLeft(project: Project): void {
  expect(globSync(project.path("~/tmp/pi-forge-run-*"))).toEqual([]);
  expect(globSync(project.path("~/.pi/forge-state/*/daemon.log"))).toEqual([]);
  const lines = execFileSync("ps", ["-eww", "-o", "args="], { encoding: "utf8" }).split("\n");
  expect(lines.filter((line) => line.includes(project.path("~/tmp")))).toEqual([]);
}

test("stacks are compared in copies of the project as it stands, which stays untouched", async ({ project }) => {
  prepareRuns(project);
  project.write("cart.txt", "committed\n");
  project.write(".gitignore", ".env\n.pi\nnotes\nnode_modules\n");
  git(project, "init", "-q");
  git(project, "add", ".");
  git(project, "commit", "-qm", "First");
  git(project, "remote", "add", "origin", project.dir);
  project.write("cart.txt", "uncommitted\n");
  for (const name of [".env", "notes/笔记 é.md"]) project.write(name, `${name}\n`);
  truncateSync(project.write("node_modules/large", ""), 60_000_000);
  symlinkSync(project.path("cart.txt"), project.path("link"));
  project.writeStack(saying("terse", "Be terse."));
  project.writeStack(saying("unused", "Unused."));
  const before = fingerprint(project.dir);

  const look = "cat cart.txt .env notes/* made; ls; git log --format=%s; git status -s; git remote";
  const fix = "echo fixed > link; git -c user.name=a -c user.email=a@example.com commit -qam Fix";
  project.provider.willReply(bash(look), { text: "No idea." }, bash(fix), { text: "Fixed." });
  const flags = ["--setup", "echo prepared > made", "--check", "touch checked; grep fixed cart.txt"];
  const { code, stdout, stderr } = await project.cli("run", "--stack", "none", "--stack", "terse", ...flags, "@fix it");

  expect(code, stderr).toBe(1);
  expect(stderr).toMatch(/no sandbox.*ignored by git: node_modules.*\[1\/2\] none #1: check failed.*\[2\/2\] terse/s);
  expect(stdout).toMatch(/^none +0\/1 +0 +\$0\.14 +210 +40% +1\.0 .*\nterse +1\/1 /m);
  expect(stdout).toContain("Within the noise of so few runs: checks passed +100 points");
  const [first, second, third] = project.provider.requests;
  expect(first!.messages).toEqual([{ role: "user", text: "@fix it" }]);
  expect(second!.messages.at(-1)!.text.trim()).toBe(
    "uncommitted\n.env\nnotes/笔记 é.md\nprepared\ncart.txt\nlink\nmade\nnotes\nFirst\n M cart.txt\n?? link\n?? made",
  );
  expect([first!.system.includes("Be terse."), third!.system]).toEqual([false, "Be terse."]);

  const { stacks, runs } = JSON.parse(readFileSync(join(/are in (.*)/.exec(stdout)![1]!, "report.json"), "utf8"));
  expect(stacks[1]).toMatchObject({ id: "terse", runs: 1, passed: 1, errors: 0, cost: expect.closeTo(0.138) });
  expect(runs[1]).toMatchObject({ reply: "Fixed.", check: { passed: true, output: "fixed\n" } });
  expect(runs[0].diff).toBe("");
  expect(readFileSync(runs[1].files.diff, "utf8")).toMatch(/^diff --git a\/cart.txt[^]*@@\n-uncommitted\n\+fixed\n$/);
  expect(fingerprint(project.dir)).toEqual(before);
  expectNothingLeft(project);

  await project.printPi("Why?", { stock: true, args: ["--fork", runs[1].files.session] });
  expect(project.provider.last.messages.at(-2)!.text).toBe("Fixed.");
});

test("a run in a linked work tree's subfolder commits to its copy alone", async ({ project }) => {
  prepareRuns(project);
  project.write("shop/cart.txt", "one\n");
  git(project, "init", "-q");
  git(project, "add", ".");
  git(project, "commit", "-qm", "First");
  git(project, "worktree", "add", "-qb", "side", project.path("~/side"));
  const before = fingerprint(project.dir);
  project.provider.willReply(
    bash("git rm -q cart.txt; git -c user.name=a -c user.email=a@example.com commit -qm Gone"),
  );
  const check = ["--check", "git log --format=%s%d"];
  const { report } = await run(project, "--cwd", project.path("~/side/shop"), "--stack", "none", ...check, "Go");
  expect(report.runs[0].diff).toContain("--- a/shop/cart.txt");
  expect(report.runs[0].check.output).toMatch(/^Gone \(HEAD -> side\)\nFirst/);
  expect(fingerprint(project.dir)).toEqual(before);
});

test("errors are counted apart from failed checks, and the cost limit stops the rest", async ({ project }) => {
  prepareRuns(project, { retry: { enabled: false } });
  project.provider.willReply({ status: 400 }, { text: "Done." }, bash("sleep 60"));
  const flags = ["--repeat", "5", "--max-cost", "0.1", "--check", "false"];
  const { code, report } = await run(project, "--stack", "none", ...flags, "Go");
  expect(code).toBe(1);
  expect(report.stacks).toMatchObject([{ runs: 3, passed: 0, failed: 1, errors: 2 }]);
  expect(report.runs).toMatchObject([
    { check: null, error: expect.stringContaining("400") },
    { check: { passed: false, exitCode: 1 } },
    { check: null, error: "The cost limit of $0.10 was reached.", cost: expect.closeTo(0.069) },
  ]);
  expect(report.stopped).toContain("cost limit");
  expect(project.provider.requests).toHaveLength(3);
});

test("what cannot work is refused before any request", async ({ project }) => {
  prepareRuns(project);
  project.write(".pi/forge/prompt-stacks/broken.json", "{");
  const refusal = async (...args: string[]) => (await run(project, "--stack", "none", ...args, "Go")).report;
  expect((await refusal("--stack", "typo", "--jobs", "2")).error.code).toBe("NOT_FOUND");
  expect((await run(project, "--stack", "broken", "Go")).report.error.message).toContain("broken.json:1");
  expect((await refusal("--cwd", project.home)).error.message).toContain("would copy all of");
  expect((await refusal("--setup", "echo no >&2; exit 3")).runs[0].error).toBe(
    "The setup failed with exit code 3.\nno",
  );
  expect((await refusal("--timeout", "0.3")).runs[0].error).toBe("Pi timed out after 0.3 s.");
  expect((await project.cli("run", "--stack", "none", "--timeout", "5m", "Go")).code).toBe(2);
  expect(project.provider.requests).toEqual([]);
  expectNothingLeft(project);
});

const SCRIPT = `import { run } from "${pathToFileURL(join(ROOT, "dist/client.js"))}";
  await run({ task: "Go", stacks: ["none"], repeat: 3 });`;

for (const [name, args, ending] of [
  ["the command", [join(ROOT, "dist/bin.js"), "run", "--stack", "none", "--repeat", "3", "Go"], [130, null]],
  ["a script", ["--input-type=module", "-e", SCRIPT], [null, "SIGINT"]],
] as const) {
  test(`Ctrl+C in ${name} leaves no copy, Pi, tool or daemon`, async ({ project }) => {
    prepareRuns(project);
    project.provider.willReply(bash("echo $PPID $$ > ~/pids.new; mv ~/pids.new ~/pids; sleep 100"));
    const child = project.spawn([...args]);
    await expect.poll(() => existsSync(project.path("~/pids")), { timeout: 60_000 }).toBe(true);
    const pids = [...project.read("~/pids").split(" ").map(Number), ...project.runningDaemons()];
    expect(pids.filter(isAlive)).toHaveLength(3);
    child.kill("SIGINT");
    const [stdout, closed] = await Promise.all([text(child.stdout), once(child, "close")]);
    expect(closed).toEqual(ending);
    expect(stdout.includes("Not all runs were made")).toBe(name === "the command");
    // A daemon closes its port a moment before its process ends.
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
    expectNothingLeft(project);
  });
}

test("a copy has its project's trust and consent, and not that of the folder it lies in", async ({ project }) => {
  prepareRuns(project);
  const mark = (name: string) =>
    `import { appendFileSync } from "node:fs";
     export default () => appendFileSync(${JSON.stringify(project.path("~/ran"))}, "${name} ");`;
  project.writeStack(saying("terse", "Be terse."));
  project.write(".pi/forge/extensions/module.js", mark("module"));
  const outcome = async (decisions: object) => {
    project.write("~/.pi/agent/trust.json", decisions);
    project.write("~/ran", "");
    const { error } = (await run(project, "--stack", "terse", "Go")).report.runs[0];
    return error ?? project.read("~/ran");
  };
  const temporary = { [project.path("~/tmp")]: true };

  expect(await outcome(temporary)).toBe("");
  await project.cli("trust");
  expect(await outcome({})).toBe("module ");
  expect(await outcome({ [project.dir]: false })).toContain("not trusted");
  project.write(".pi/extensions/extension.js", mark("extension"));
  expect(await outcome(temporary)).toContain("not trusted");
  expect(project.read("~/ran")).not.toContain("extension");
  expect(await outcome({ [project.dir]: true })).toMatch(/(?=.*extension)(?=.*module)/);
});

test("pi-forge is loaded once in a Pi that has it installed, here or elsewhere", async ({ project }) => {
  project.writeStack({ ...saying("terse", "Be terse."), mode: "append" });
  for (const name of ["package.json", "dist"])
    cpSync(join(ROOT, name), project.path(`~/other/${name}`), { recursive: true });
  for (const installed of [ROOT, project.path("~/other")]) {
    prepareRuns(project, { packages: [installed] });
    const { code, stderr } = await run(project, "--stack", "terse", "Go");
    expect(code, stderr).toBe(0);
    expect(project.provider.last.system.match(/Be terse/g)).toHaveLength(1);
  }
});

test("the promptfoo provider gives the reply, usage, cost, check and diff, or an error", async ({ project }) => {
  prepareRuns(project);
  const script = `import Provider from "${pathToFileURL(join(ROOT, "dist/promptfoo.js"))}";
    const ask = (config) => new Provider({ config }).callApi("Go");
    console.log(JSON.stringify([await ask({ stack: "none", check: "test -f new" }), await ask({ stack: "none", max_cost: 1 })]));`;
  project.provider.willReply(bash("echo text > new"), { text: "Made." });
  expect(JSON.parse((await project.node(["--input-type=module", "-e", script])).stdout)).toMatchObject([
    {
      output: "Made.",
      cost: expect.closeTo(0.138),
      tokenUsage: { prompt: 200, completion: 10, cached: 80, total: 210, numRequests: 2 },
      metadata: { check: { passed: true }, diff: expect.stringContaining("+text") },
    },
    { error: expect.stringContaining("max_cost") },
  ]);
});

test("the patch has the exact bytes, also of a tracked file that git ignores", async ({ project }) => {
  prepareRuns(project);
  project.write(".gitignore", "*.gen\n");
  project.write("k.gen", "old\n");
  git(project, "init", "-q");
  git(project, "add", "--force", "k.gen");
  project.provider.willReply(bash(String.raw`printf 'na\357ve\n' > k.gen`));
  const { report } = await run(project, "--stack", "none", "Go.");

  git(project, "apply", report.runs[0].files.diff);
  expect(readFileSync(project.path("k.gen"), "latin1")).toBe("naïve\n");
});

test("a stack that Pi would refuse costs no other stack's run", async ({ project }) => {
  prepareRuns(project);
  project.writeStack({ ...saying("big", "Big."), model: "no/such" });
  const refusal = async () => (await run(project, "--stack", "none", "--stack", "big", "Go.")).report.error.message;
  expect(await refusal()).toContain('Pi has no model "no/such"');
  project.write(".pi/settings.json", {});
  expect(await refusal()).toContain(`${project.dir} are skipped`);
  expect(project.provider.requests).toEqual([]);
  expect((await project.cli("run", "--stack", "none", "--stack", "none", "Go.")).code).toBe(2);
});
