import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

test("two Pis share one daemon, through /new and /reload, and use different stacks", async ({ project }) => {
  for (const id of ["poet", "judge"]) project.writeStack(saying(id, `You are a ${id}.`));
  const poet = project.startPi({ args: ["--stack", "poet", "-e", project.navigator] });
  const judge = project.startPi({ args: ["--stack", "judge"] });

  expect((await poet.ask("Hello")).system).toBe("You are a poet.");
  expect((await judge.ask("Hello")).system).toBe("You are a judge.");
  const daemons = project.runningDaemons();
  expect(daemons).toHaveLength(1);

  await poet.command("/reload-now");
  expect((await poet.ask("Again")).system).toBe("You are a poet.");
  await judge.call("new_session");
  expect((await judge.ask("Hello")).system).toBe("You are a judge.");
  expect(project.runningDaemons()).toEqual(daemons);
  const forge = await project.connect();
  await expect
    .poll(async () => (await forge.sessions.list.query()).map(({ activeStack }) => activeStack).sort())
    .toEqual(["judge", "poet"]);
});

test("--continue, tree navigation and fork restore the branch's choice", async ({ project }) => {
  for (const id of ["default", "poet", "judge"]) project.writeStack(saying(id, id));
  const first = project.startPi();
  await first.command("/preset use poet");
  await first.ask("one");
  await first.ask("two");
  await first.command("/preset use judge");
  await first.ask("three");
  await first.quit();

  const pi = project.startPi({ args: ["--continue", "-e", project.navigator] });
  expect((await pi.ask("four")).system).toBe("judge");
  const { messages } = await pi.call("get_fork_messages");
  const entry = (text: string) => messages.find((message: any) => message.text === text).entryId;
  await pi.command(`/go-to ${entry("two")}`);
  expect((await pi.ask("elsewhere")).system).toBe("poet");
  expect(pi.status).toBe("stack: poet");
  await pi.call("fork", { entryId: entry("four") });
  expect((await pi.ask("forked")).system).toBe("judge");
});

test("a steering message starts a new turn, under the stack that is chosen by then", async ({ project }) => {
  for (const id of ["default", "poet"]) project.writeStack(saying(id, `${id}: {{lastUserMessage}}`));
  const pi = project.startPi();
  const call = { name: "bash", args: { command: "true" } };
  project.provider.willReply(
    { call, meanwhile: () => pi.command("/preset use poet") },
    { call, meanwhile: () => pi.call("steer", { message: "Turn left" }) },
  );

  expect((await pi.turn("Go")).map(({ system }) => system)).toEqual(["default: Go", "default: Go", "poet: Turn left"]);
});

test("--stack with an unknown id sends nothing, and --stack none overrides the default", async ({ project }) => {
  project.writeStack(saying("default", "Ours."));
  const { code, stderr } = await project.printPi("Hello", { args: ["--stack", "defualt"] });

  expect(code).toBe(1);
  expect(stderr).toContain('Did you mean "default"?');
  expect(project.provider.requests).toEqual([]);
  expect((await project.startPi({ args: ["--stack", "none"] }).ask("Hello")).system).toContain("<rules>");
});

test("an untrusted Pi gets no project stack, even while a trusted one is attached", async ({ project }) => {
  project.writeStack(saying("default", "Project."));
  project.writeStack(saying("default", "Global."), "global");
  const trusted = project.startPi();
  const untrusted = project.startPi({ args: ["--no-approve"] });

  expect((await trusted.ask("Hello")).system).toBe("Project.");
  expect((await untrusted.ask("Hello")).system).toBe("Global.");
  expect(await untrusted.command("/preset use project:default")).toMatch(/trust/);
  expect(await untrusted.command("/preset ui")).toMatch(/trust/);
  expect((await untrusted.ask("Again")).system).toBe("Global.");
  expect(project.runningDaemons()).toHaveLength(1);
});

test("with no stacks there is no daemon, no file and no change to the request", async ({ project }) => {
  await project.printPi("Hello", { stock: true });
  expect(await project.printPi("Hello")).toMatchObject({ code: 0, stdout: "ok\n", stderr: "" });

  const [stock, ours] = project.provider.requests;
  expect(ours?.raw).toBe(stock?.raw);
  expect(readdirSync(project.dir)).toEqual([]);
  expect(readdirSync(project.path("~/.pi"))).toEqual(["agent"]);
});

test("pi -p exits by itself, and no daemon traffic reaches a proxy", async ({ project }) => {
  const proxied: string[] = [];
  const proxy = createServer((request, response) => {
    proxied.push(request.url ?? "");
    response.writeHead(502).end();
  }).on("connect", (request, socket) => {
    proxied.push(request.url ?? "");
    socket.destroy();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const HTTP_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const env = { HTTP_PROXY, NODE_USE_ENV_PROXY: "1", NO_PROXY: new URL(project.provider.url).host };
  project.writeStack(saying("default", "Ours."));

  expect(await project.printPi("Hello", { env })).toMatchObject({ code: 0, stdout: "ok\n" });
  expect(project.provider.last.system).toBe("Ours.");
  expect(proxied).toEqual([]);
  expect(existsSync(project.recordFile ?? "")).toBe(true);

  // Without the exception, Pi's own request shows that the proxy is in force.
  await project.printPi("Hello", { env: { ...env, NO_PROXY: "" } });
  expect(proxied).not.toEqual([]);
  expect(proxied.filter((target) => !target.includes(env.NO_PROXY))).toEqual([]);
});

test("commands answer in print mode, with an exit code", async ({ project }) => {
  project.writeStack(saying("poet", "Rhyme."));
  project.write(".pi/forge/prompt-stacks/broken.json", "{");

  expect(await project.printPi("/preset preview poet")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Rhyme."),
  });
  expect((await project.printPi("/preset list")).stdout).toContain("poet");
  expect((await project.printPi("/preset validate")).code).toBe(1);
  expect(await project.printPi("/preset use nobody")).toMatchObject({ code: 1, stdout: "" });
  expect(project.provider.requests).toEqual([]);
});

test("a payload is saved only inside a trusted project, and over no other file", async ({ project }) => {
  project.write("package.json", { name: "mine" });
  const [pi, untrusted] = [project.startPi(), project.startPi({ args: ["--no-approve"] })];

  expect(await pi.command("/payload next save=../out.json")).toContain("outside");
  expect(await pi.command("/payload next save=package.json")).toContain("no captured payload");
  expect(await untrusted.command("/payload next save=out.json")).toContain("trusted");
  for (const each of [pi, untrusted]) await each.ask("Hello");
  expect(["../out.json", "out.json"].map((file) => existsSync(project.path(file)))).toEqual([false, false]);
  expect(project.read("package.json")).toContain("mine");
});
