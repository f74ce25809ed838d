import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect } from "vitest";
import { block, example, HIDE_KEYS, KEY, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const GUARD = saying("guard", "Guarded.", {
  autoActivate: true,
  tools: { deny: ["write"] },
  regex: { rules: [HIDE_KEYS] },
});

describe("a stack that activated itself", () => {
  const moves: Record<string, (pi: any, firstMessage: string) => Promise<unknown>> = {
    "/tree": (pi, firstMessage) => pi.session.navigateTree(firstMessage),
    "a fork": (pi, firstMessage) => pi.runtime.fork(firstMessage),
    "/reload": (pi) => pi.session.reload(),
  };

  test.for(Object.keys(moves))("outlives its file through %s", async (move, { project, start }) => {
    const file = project.writeStack(GUARD);
    const pi = await start();
    await pi.ask("one");
    rmSync(file);
    await moves[move]!(pi, pi.session.getUserMessagesForForking()[0]!.entryId);
    const request = await pi.ask(KEY);

    expect([request.messages.at(-1)?.text, request.tools]).toEqual(["[REDACTED]", ["read", "bash", "edit"]]);
    expect(await pi.command("/preset status")).toContain("auto-activated");
  });

  test("stays with its conversation when it is copied", async ({ project, start }) => {
    project.writeStack(GUARD);
    const pi = await start();
    await pi.ask("one");
    project.writeStack({ ...GUARD, id: "copy" });
    expect((await pi.ask("two")).system).toBe("Guarded.");
  });
});

describe("an item that fails at run time", () => {
  const stackWith = (more: object) =>
    saying("default", "Ours.", { items: [block("main", "Ours."), { ...block("risky", "{{boom}}"), ...more }] });
  const BOOM = `export default (api) => api.registerMacro({ name: "boom", render() { throw new Error("no fuel"); } });`;

  test("stops the request, and /preset diagnostics says why", async ({ project, start }) => {
    project.write("~/.pi/forge/extensions/boom.mjs", BOOM);
    project.writeStack(stackWith({}));
    const pi = await start();

    expect(await pi.turn("Hello")).toEqual([]);
    expect(await pi.command("/preset diagnostics")).toMatch(/Nothing was sent.*items\[1\].*no fuel.*optional/);
    expect((await pi.preview("Hello")).notes).toContainEqual(expect.objectContaining({ code: "stopped" }));
  });

  test("costs only itself if it is optional", async ({ project, start }) => {
    project.write("~/.pi/forge/extensions/boom.mjs", BOOM);
    project.writeStack({ ...stackWith({ optional: true }), schemaVersion: 2 });
    const pi = await start();

    expect((await pi.ask("Hello")).system).toBe("Ours.");
    expect(pi.notices).toContain("no fuel");
  });
});

test("a file change that widens the tools is announced, also to a Pi that resumes", async ({ project, start }) => {
  project.writeStack({ ...GUARD, tools: { deny: ["bash", "edit"] } });
  const pi = await start();
  await pi.ask("one");
  project.writeStack({ ...GUARD, tools: { deny: ["edit"] } });
  await pi.ask("two");
  expect(pi.notices.match(/now permits bash,/g)).toHaveLength(1);

  await pi.quit();
  project.writeStack({ ...GUARD, tools: undefined });
  const resumed = await start({ file: pi.session.sessionFile });
  await resumed.ask("three");
  expect(resumed.notices).toContain("now permits edit,");
});

test("lifting a rule warns before anything is sent, if the rule has hidden text", async ({ project, start }) => {
  project.writeStack({ ...GUARD, tools: undefined });
  const pi = await start();
  await pi.ask("Nothing to hide");
  expect(await pi.command("/preset off")).not.toContain("hide-keys");
  await pi.command("/preset use guard");
  await pi.ask(KEY);
  expect(await pi.command("/preset off")).toMatch(/"hide-keys" has hidden text/);

  await pi.command("/preset use guard");
  project.writeStack({ ...GUARD, tools: undefined, regex: { rules: [{ ...HIDE_KEYS, pattern: "other" }] } });
  let warnings = 0;
  project.provider.willReply({ meanwhile: () => (warnings = pi.notices.match(/has hidden text/g)?.length ?? 0) });
  await pi.ask("Again");
  expect(warnings).toBe(2);
});

describe("with a rule that hides keys", () => {
  const ENV = `PORT=80\nAPI_KEY=${KEY}\n`;
  const write = (content: string, path = ".env") => ({ name: "write", args: { path, content } });
  const edit = (oldText: string, newText: string) => ({
    name: "edit",
    args: { path: ".env", edits: [{ oldText, newText }] },
  });
  const FINALIZE = { ...HIDE_KEYS, id: "stored", effect: "finalize", frequency: undefined, roles: ["toolResult"] };
  const stack = saying("default", "Ours.", { regex: { rules: [HIDE_KEYS, FINALIZE] } });

  test.for([write("PORT=81\nAPI_KEY=[REDACTED]\n"), edit("API_KEY=[REDACTED]", "TOKEN=[REDACTED]")])(
    "$name cannot put a marker over a key",
    async (call, { project, start }) => {
      project.write(".env", ENV);
      project.writeStack(stack);
      project.provider.willReply({ call });
      const [, followUp] = await (await start()).turn("Change the port");

      expect(project.read(".env")).toBe(ENV);
      expect(followUp?.messages.at(-1)?.text).toContain(
        'the rule "hide-keys" shows it to you in place of the real text',
      );
    },
  );

  test("nor by any other spelling of the path that Pi takes", async ({ project, start }) => {
    const file = project.write("my keys/.env", ENV);
    project.writeStack(stack);
    const paths = [pathToFileURL(file).href, "my\u00A0keys/.env", "@my\u3000keys/.env"];
    project.provider.willReply({ calls: paths.map((path) => write("API_KEY=[REDACTED]", path)) });
    const [, followUp] = await (await start()).turn("Tidy up");

    expect(project.read(file)).toBe(ENV);
    expect(followUp?.raw.match(/in place of the real text/g)).toHaveLength(paths.length);
  });

  test.for(["$1[REDACTED]", "$1'[REDACTED]'", "KEY: [REDACTED]"])(
    "nor by a part of the replacement %s",
    async (replace, { project, start }) => {
      project.write(".env", ENV);
      project.writeStack({ ...stack, regex: { rules: [{ ...HIDE_KEYS, pattern: "(API_KEY=).+", replace }] } });
      const calls = [
        write('PORT=80\nAPI_KEY="[REDACTED]"\n'),
        write("TOKEN = [REDACTED]"),
        edit("80", "81 # [REDACTED]"),
      ];
      project.provider.willReply({ calls });
      await (await start()).turn("Tidy up");

      expect(project.read(".env")).toBe(ENV.replace("80", "81 # [REDACTED]"));
    },
  );

  test("other changes go through, and a stored diff has no key", async ({ project, start }) => {
    project.write(".env", ENV);
    project.writeStack(stack);
    project.provider.willReply({
      calls: [edit("PORT=80", "# Logs show [REDACTED]\nPORT=81"), write("[REDACTED]", "notes.txt")],
    });
    const pi = await start();
    await pi.turn("Change the port");

    expect([project.read(".env"), project.read("notes.txt")]).toEqual([
      `# Logs show [REDACTED]\nPORT=81\nAPI_KEY=${KEY}\n`,
      "[REDACTED]",
    ]);
    expect(readFileSync(pi.session.sessionFile!, "utf8")).toContain("API_KEY=[REDACTED]");
    expect(readFileSync(pi.session.sessionFile!, "utf8")).not.toContain(KEY);
  });
});

test("a stack that drops --append-system-prompt says so once, and the examples keep it", async ({ project, start }) => {
  project.writeStack(saying("default", "Ours."));
  const pi = await start({ appendSystemPrompt: ["Sign off with a wave."] });
  for (const message of ["one", "two"]) await pi.ask(message);
  expect(pi.notices.match(/--append-system-prompt/g)).toHaveLength(1);

  const forge = await project.connect();
  for (const { id } of (await forge.stacks.examples.query()).filter(({ id }) => id !== "default")) {
    await pi.command(`/preset init ${id}`);
    await pi.command(`/preset use ${id}`);
    expect((await pi.ask("three")).system, id).toContain("Sign off with a wave.");
  }
});

describe("under Pi's SDK", () => {
  test("a session that is disposed of leaves the daemon", async ({ project, start }) => {
    project.writeStack(example("default"));
    const [pi, forge] = [await start(), await project.connect()];
    await pi.ask("Hello");
    pi.session.dispose();
    await expect.poll(() => forge.sessions.list.query()).toEqual([]);
  });

  test("the host's own -a is no consent", async ({ project, start, onTestFinished }) => {
    project.write(
      ".pi/forge/extensions/mark.mjs",
      `export default (api) => api.registerMacro({ name: "mark", render: () => "ran" });`,
    );
    project.writeStack(saying("default", "{{mark}}"));
    process.argv.push("-a");
    onTestFinished(() => void process.argv.pop());
    expect((await (await start()).ask("Hello")).system).toBe("{{mark}}");
  });
});
