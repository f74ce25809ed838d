import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { PI_CLI, type Project, ROOT } from "./support/project.ts";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

/** npm keeps the user's registry and cache, though each test has a home folder of its own. */
const NPM_ENV = {
  npm_config_userconfig: join(homedir(), ".npmrc"),
  npm_config_cache: join(homedir(), ".npm"),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^npm_config_|_proxy$|_CA_CERTS$/i.test(name))),
  npm_config_prefer_offline: "true",
};

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { cwd, env: { ...process.env, ...NPM_ENV } })).stdout;
}

/** Packs a copy, since npm runs `prepare` whatever it is told, and other tests are using the build. */
async function pack(project: Project): Promise<string> {
  const copy = join(project.root, "package");
  const { scripts, ...manifest } = JSON.parse(project.read(join(ROOT, "package.json")));
  project.write(join(copy, "package.json"), manifest);
  for (const name of manifest.files) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  const output = await run(copy, "npm", "pack", "--silent", "--pack-destination", project.root);
  return join(project.root, output.trim());
}

/** Serves the working tree, without what git ignores, as a repository on loopback. */
async function serveRepository(project: Project): Promise<string> {
  const base = join(project.root, "served");
  const repository = join(base, "owner", "pi-forge");
  const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  for (const name of files.filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, name), join(repository, name));
  }
  await run(repository, "git", "init", "-q");
  await run(repository, "git", "add", ".");
  await run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Release");

  const server = createServer((socket) => {
    const git = spawn("git", ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${base}`]);
    socket.pipe(git.stdin);
    git.stdout.pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `git://127.0.0.1:${(server.address() as AddressInfo).port}/owner/pi-forge`;
}

async function expectToWorkOnceInstalled(project: Project, source: string): Promise<void> {
  const installed = await project.node([PI_CLI, "install", source], { ...NPM_ENV, PI_OFFLINE: undefined });
  expect(installed.code, installed.stdout + installed.stderr).toBe(0);

  project.writeStack(saying("default", "Installed."));
  const pi = project.startPi({ stock: true });
  expect((await pi.ask("Hello")).system).toBe("Installed.");
  expect(await pi.command("/preset init reviewer")).toContain("reviewer.json");
  const [url = ""] = /http:\S+/.exec(await pi.command("/preset ui")) ?? [];
  expect(await (await fetch(url)).text()).toContain("<script");
}

test("pi install takes a tarball", async ({ project }) => {
  await expectToWorkOnceInstalled(project, `npm:pi-forge@file:${await pack(project)}`);
});

test("pi install takes a git URL, and builds what is not in git", { timeout: 300_000 }, async ({ project }) => {
  await expectToWorkOnceInstalled(project, `git:${await serveRepository(project)}`);
});

test("a strict TypeScript project gets the types, the command and the JSON Schema", async ({ project }) => {
  project.write("package.json", { type: "module" });
  await run(project.dir, "npm", "install", "--no-audit", "--no-fund", await pack(project));
  mkdirSync(project.path("node_modules/@types"));
  symlinkSync(join(ROOT, "node_modules/@types/node"), project.path("node_modules/@types/node"));
  project.write("tsconfig.json", {
    compilerOptions: { strict: true, module: "nodenext", types: ["node"], noEmit: true, skipLibCheck: false },
  });
  project.write(
    "script.ts",
    `import { connect } from "pi-forge/client";
    import schema from "pi-forge/stack.schema.json" with { type: "json" };
    const forge = await connect();
    const ids: string[] = (await forge.stacks.list.query()).map(({ id }) => id);
    // @ts-expect-error An id is text.
    const wrong = () => forge.stacks.get.query({ id: 7 });
    // @ts-expect-error So is a system prompt.
    const alsoWrong = async (): Promise<number> => (await forge.preview.query({ id: "poet" })).system;
    console.log(ids.join(), schema.properties.mode.enum.join());
    forge.close();`,
  );
  project.writeStack(saying("poet", "Rhyme.", { $schema: "../../../node_modules/pi-forge/dist/stack.schema.json" }));

  expect(await project.node([join(ROOT, "node_modules/typescript/bin/tsc")])).toMatchObject({ code: 0, stdout: "" });
  expect((await project.node(["script.ts"])).stdout).toBe("poet replace,append,prepend\n");
  expect(await project.node(["node_modules/.bin/pi-forge", "validate", "--strict"])).toMatchObject({ code: 0 });
  expect(readdirSync(project.path("node_modules/pi-forge/docs"))).toContain("getting-started.md");
});

test("a checkout uses the Pi that runs it, not the copy in its own node_modules", async ({ project }) => {
  const spy = project.write(
    "~/spy.mjs",
    `import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });`,
  );
  const { stderr } = await project.printPi("Hello", { env: { NODE_OPTIONS: `--import=${spy}` } });

  expect(stderr).toContain("dist/extension.js");
  expect(stderr).not.toContain("pi-coding-agent/dist/index.js");
});

test("the demo shows a request with no stack and with one, and ends by itself off a terminal", async ({ project }) => {
  const { code, stdout } = await project.node([join(ROOT, "e2e/demo.ts")]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /offline[^]*with no stack[^]*bash[^]*use reviewer[^]*You review code[^]*scripted comparison[^]*none +1\/1[^]*thrifty +1\/1[^]*http:\/\/127\.0\.0\.1/,
  );
});

test("Pi loads no schema library, since the daemon checks the files", () => {
  const hasZod = (file: string) => readFileSync(join(ROOT, "dist", file), "utf8").includes("$ZodError");
  expect([hasZod("daemon.js"), hasZod("extension.js")]).toEqual([true, false]);
});
