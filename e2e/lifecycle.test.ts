import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { isAlive, ROOT } from "./support/project.ts";
import { release } from "./support/release.ts";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const CLI = join(ROOT, "dist/bin.js");

test("stop kills a hung daemon, and leaves alone a process that only has its pid", async ({ project }) => {
  await project.connect();
  const [file, record] = [project.recordFile!, project.daemon!];
  process.kill(record.pid, "SIGSTOP");
  expect(await project.cli("stop")).toMatchObject({ code: 0, stdout: "The daemon is stopped.\n" });
  await expect.poll(() => isAlive(record.pid)).toBe(false);

  const bystander = project.spawn(["-e", "setInterval(() => {}, 1000)", file]);
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  project.write(file, { ...record, pid: bystander.pid, port: (silent.address() as AddressInfo).port });
  expect(await project.cli("stop")).toMatchObject({ code: 1, stderr: expect.stringContaining("left alone") });
  expect(isAlive(bystander.pid!)).toBe(true);
  silent.close();
});

test("a daemon that is killed just after its launch is launched again", async ({ project }) => {
  const fuse = project.write("~/fuse", "");
  const dieOnce = `const fs = require("node:fs");
    if (process.env.PI_FORGE_DAEMON && fs.existsSync(${JSON.stringify(fuse)})) {
      fs.rmSync(${JSON.stringify(fuse)});
      process.kill(process.pid, "SIGKILL");
    }`;
  const env = { NODE_OPTIONS: `--require ${project.write("~/die-once.cjs", dieOnce)}` };

  expect(await project.node([CLI, "list"], env)).toMatchObject({ code: 0 });
  expect(existsSync(fuse)).toBe(false);
});

test("a newer daemon whose package was removed gives way", async ({ project }) => {
  const newer = release(project, "99.0.0");
  await project.node([newer, "list"]);
  rmSync(dirname(newer), { recursive: true });

  expect((await (await project.connect()).daemon.status.query()).version).not.toBe("99.0.0");
  expect(project.runningDaemons()).toHaveLength(1);
});

test.for(["PI_CODING_AGENT_DIR", "PI_FORGE_STATE_DIR"])(
  "with %s set, the older daemon is replaced, and stacks, modules, consent and versions are still there",
  async (variable, { project }) => {
    const macro = (name: string) =>
      `export default (api) => api.registerMacro({ name: "${name}", render: () => "ran" });`;
    project.write(".pi/forge/extensions/ours.js", macro("ours"));
    project.write("~/.pi/forge/extensions/mine.js", macro("mine"));
    project.writeStack(saying("poet", "{{ours}} {{mine}}"), "global");
    const older = release(project, "0.1.0");
    for (const args of [["trust"], ["upgrade", "poet", "--write"]]) await project.node([older, ...args]);
    const { pid } = project.daemon!;

    const cli = (...args: string[]) => project.node([CLI, ...args], { [variable]: "~/moved" });
    try {
      expect(JSON.parse((await cli("preview", "poet", "--json")).stdout).system).toBe("ran ran");
      expect(globSync(project.path("~/moved/**/revisions/*/[0-9]*.json"))).toHaveLength(2);
      await expect.poll(() => isAlive(pid)).toBe(false);
      await cli("init", "reviewer", "--id", "global:new");
      const forge = variable === "PI_CODING_AGENT_DIR" ? "~/moved/forge" : "~/.pi/forge";
      expect(existsSync(project.path(`${forge}/prompt-stacks/new.json`))).toBe(true);
    } finally {
      await cli("stop");
    }
  },
);

test("a state folder that is unwritable or full names the variable that moves it", async ({ project }) => {
  const refusal = /state folder .* cannot be written.*PI_FORGE_STATE_DIR/;
  const full = () =>
    execFileSync("sh", ["-c", 'ulimit -f 0; "$@" 2>&1 || true', "sh", process.execPath, CLI, "list"], {
      cwd: project.dir,
      env: project.env,
      encoding: "utf8",
    });
  expect(full()).toMatch(refusal);

  rmSync(project.path("~/.pi/forge-state"), { recursive: true });
  project.write("~/.pi/forge-state", "a file");
  expect(await project.cli("list")).toMatchObject({ code: 1, stderr: expect.stringMatching(refusal) });
});

test("a state folder that another host's daemon holds names the variable too", async ({ project }) => {
  await project.connect();
  // From another host, the daemon's port is closed and its lock is held.
  const elsewhere = createServer().listen(0, "127.0.0.1");
  await once(elsewhere, "listening");
  project.write(project.recordFile!, { ...project.daemon, port: (elsewhere.address() as AddressInfo).port });
  elsewhere.close();
  project.setLimits({ daemonAnswerMs: 4000 });

  expect((await project.cli("list")).stderr).toMatch(/hosts share that folder.*PI_FORGE_STATE_DIR/);
});

test.runIf(process.platform === "linux")("the daemon enters the project only for modules", async ({ project }) => {
  project.writeStack(saying("poet", "{{here}}"));
  await project.cli("preview", "poet");
  expect(readlinkSync(`/proc/${project.daemon!.pid}/cwd`)).toBe(dirname(project.recordFile!));

  project.write(
    "~/.pi/forge/extensions/here.js",
    'const here = process.cwd(); export default (api) => api.registerMacro({ name: "here", render: () => here });',
  );
  expect(JSON.parse((await project.cli("preview", "poet", "--json")).stdout).system).toBe(project.dir);
});

test("under Bun, a node in the project is not the one that runs", async ({ project }) => {
  const bun = project.write("~/bun.cjs", 'Object.defineProperty(process.versions, "bun", { value: "1.3.0" });');
  symlinkSync("/bin/false", project.path("node"));
  const env = { PATH: `.:${dirname(process.execPath)}` };

  expect(await project.node(["--require", bun, CLI, "list"], env)).toMatchObject({ code: 0 });
});
