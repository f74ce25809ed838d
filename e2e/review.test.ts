import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { type Project, ROOT } from "./support/project.ts";
import { block, example, HIDE_KEYS, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const STACKS = ".pi/forge/prompt-stacks";
const ROLE = "prompts/rôle 角色.md";
const BASE = {
  schemaVersion: 2,
  id: "base",
  tools: { deny: ["bash"] },
  regex: { rules: [HIDE_KEYS] },
  items: [block("who", "You work on the tide tables."), block("style", "Be brief.")],
};

function team(project: Project): void {
  project.writeStack(BASE);
  project.write(ROLE, "Review the change.\n");
  const role = { kind: "block", id: "role", role: "system", file: `../../../${ROLE}`, before: "who" };
  const items = [{ id: "style", enabled: false }, role];
  project.writeStack({ id: "reviewer", extends: "base", tools: { deny: ["write"] }, items });
}

function commit(project: Project, cwd = project.dir): void {
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "--all"], [...author, "commit", "-m", "Stacks"]])
    execFileSync("git", args, { cwd, env: project.env, stdio: "ignore" });
}

async function changes(project: Project, id = "reviewer"): Promise<string[]> {
  const { stdout, stderr } = await project.cli("diff", id, "--against", "HEAD", "--json");
  expect(stderr).toBe("");
  return JSON.parse(stdout).diff.match(/^[-+](?![-+]{2} ).+/gm) ?? [];
}

describe("diff --against", () => {
  test("shows what parents, files and layers have changed", async ({ project }) => {
    team(project);
    project.writeStack(saying("mine", "Personal."), "global");
    project.write(".pi/forge/config.local.json", { always: ["mine"] });
    project.write(".pi/forge/.gitignore", "config.local.json\n");
    commit(project);
    expect(await changes(project)).toEqual([]);

    project.writeStack({ ...BASE, tools: undefined, regex: undefined });
    project.write(ROLE, "Approve the change.");
    project.writeStack(saying("guard", "Stay here."));
    project.write(".pi/forge/config.json", { always: ["guard"] });
    expect(await changes(project)).toEqual(
      expect.arrayContaining([
        "-Review the change.",
        "+Approve the change.",
        "+Stay here.",
        '-tools.deny: ["bash","write"]',
        '+tools.deny: ["write"]',
        '-hide-keys.replace: "[REDACTED]"',
      ]),
    );
  });

  test("follows links and packages in a project below the repository's root", async ({ project }) => {
    cpSync(join(ROOT, "examples/team-package"), project.path("tools/team"), { recursive: true });
    project.write(".pi/settings.json", { packages: ["../tools/team"] });
    project.write("shared/mine.json", { id: "mine", extends: "release-notes" });
    mkdirSync(project.path(".pi/forge"));
    symlinkSync("../../shared", project.path(STACKS));
    commit(project, project.root);
    project.write("tools/team/stacks/house-rules.md", "Run the tests before you call a change done.");

    expect(await changes(project, "mine")).toEqual([expect.stringMatching(/^-Ask before/)]);
  });

  test("takes a new or deleted stack, and names what it cannot compare", async ({ project }) => {
    const refusal = async (id: string, ref: string) => (await project.cli("diff", id, `--against=${ref}`)).stderr;
    team(project);
    expect(await refusal("base", "HEAD")).toContain("not a git repository");
    project.writeStack({ id: "orphan", extends: "gone" });
    commit(project);
    project.writeStack(saying("orphan", "Mended."));
    project.writeStack(saying("fresh", "New."));
    rmSync(project.path(`${STACKS}/reviewer.json`));

    expect(await changes(project, "fresh")).toContain("+New.");
    expect(await changes(project)).toContain("-Review the change.");
    expect(await refusal("orphan", "HEAD")).toMatch(/At HEAD: .*orphan > gone/);
    expect(await refusal("bsae", "HEAD")).toContain('Did you mean "base"');
    expect(await refusal("base", "--all")).toContain('no commit "--all"');
    expect((await project.cli("diff", "base")).code).toBe(2);
  });
});

describe("validate", () => {
  async function checked(project: Project, ...words: string[]) {
    const { stacks } = JSON.parse((await project.cli("validate", "--json", ...words)).stdout);
    return Object.fromEntries(stacks.map(({ id, ok }: any) => [id.replace(`${project.dir}/`, ""), ok]));
  }

  test("checks every stack that a file is part of", async ({ project }) => {
    team(project);
    project.write("README.md", "Tides.");
    project.write("loose.json", { id: "loose", extends: "bsae" });
    project.writeStack({ ...BASE, items: [block("who", "No style any more.")] });

    expect(await checked(project, `${STACKS}/base.json`)).toEqual({ "project:base": true, "project:reviewer": false });
    expect(await checked(project, "base", ROLE)).toEqual({ base: true, "project:reviewer": false });
    expect(await checked(project, "README.md", "loose.json", "no/such.json")).toEqual({
      "README.md": true,
      "loose.json": false,
      "no/such.json": false,
    });
    expect((await project.cli("validate", ROLE)).code).toBe(1);
  });

  test("checks a package that is not installed", async ({ project }) => {
    cpSync(join(ROOT, "examples/team-package"), project.dir, { recursive: true });
    const all = { "package:house-rules": true, "package:release-notes": true };
    expect(await checked(project, "--strict", "stacks/house-rules.md")).toEqual(all);
    expect(await checked(project, "package.json")).toEqual(all);
  });

  test("fails on a layer that is not there", async ({ project }) => {
    team(project);
    project.write(".pi/forge/config.json", '{\n  "always": ["bsae"]\n}');
    for (const words of [[], [".pi/forge/config.json"]]) {
      const { code, stdout } = await project.cli("validate", ...words);
      expect([code, stdout]).toEqual([1, expect.stringMatching(/config.json:2:14 always\[0\].*Did you mean "base"/)]);
    }
  });
});

test("show prints the resolved stack with each part's origin", async ({ project }) => {
  team(project);
  project.writeStack(saying("guard", "Stay here."));
  project.write(".pi/forge/config.json", { always: ["guard"] });
  const { stdout } = await project.cli("show", "reviewer");

  expect(stdout).toMatch(/project:base +tools.deny\[0\]: "bash"\nproject:reviewer +tools.deny\[1\]: "write"/);
  expect(stdout).toMatch(
    new RegExp(`role \\(from project:reviewer, text in ${ROLE}\\)\n.*\n    Review the change.\nwho `),
  );
  expect(stdout).toMatch(/style \(from project:base, changed by project:reviewer\)\n.*enabled: false/);
  expect(stdout).toMatch(/hide-keys \(from project:base\)[^]*--- layers ---\nproject:guard +team/);

  rmSync(project.path(ROLE));
  expect(await project.cli("show", "reviewer")).toMatchObject({ code: 1, stdout: expect.stringContaining("no file") });
});

test("a parent is deleted only by force", async ({ project }) => {
  team(project);
  expect(await project.cli("delete", "base")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/parent of project:reviewer.*--force/),
  });
  expect((await project.cli("delete", "base", "--force")).code).toBe(0);
});

test("an offline preview has the instruction files that Pi sends, and names its samples", async ({ project }) => {
  project.writeStack(example("default"));
  project.write("~/.pi/agent/AGENTS.md", "For all projects.");
  project.write("../CLAUDE.md", "\uFEFFFrom above.\r\n");
  project.write("AGENTS.md", "Heights are in metres. ".repeat(400));
  project.write("CLAUDE.md", "Passed over.");
  await project.printPi("Hello");
  const { system, tokens } = JSON.parse((await project.cli("preview", "default", "--json")).stdout);
  const files = (text: string) => /<project_instructions[^]*<\/project_context>/.exec(text)?.[0];

  expect(files(system)).toContain("From above.");
  expect(files(system)).toBe(files(project.provider.requests[0]!.system));
  expect(tokens.total).toBeGreaterThan(2000);
  expect((await project.cli("preview", "default")).stdout).toMatch(/AGENTS.md are real.*are samples[^]*is larger/);
});
