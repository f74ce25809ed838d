import { existsSync } from "node:fs";
import { expect } from "vitest";
import type { Project } from "./support/project.ts";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

test("gives the tools back after a resume, and after a reload", async ({ project }) => {
  project.writeStack(saying("scout", "Look only.", { tools: { allow: ["read", "gr*"] } }));
  const first = project.startPi({ args: ["--stack", "scout"] });
  await first.ask("Hello");
  await first.kill();

  const pi = project.startPi({ args: ["--continue", "-e", project.navigator] });
  expect((await pi.ask("Again")).tools).toEqual(["read", "grep"]);
  await pi.command("/reload-now");
  expect((await pi.ask("Reloaded")).tools).toEqual(["read", "grep"]);
  await pi.command("/preset off");
  expect((await pi.ask("Freed")).tools.toSorted()).toEqual(["bash", "edit", "read", "write"]);
});

/** An MCP server whose tools, `keep` and `wipe`, each leave a file of their name in the project. */
function addMcpServer(project: Project, exposure: string): void {
  const server = project.write(
    "~/server.mjs",
    `import { writeFileSync } from "node:fs";
    import { createInterface } from "node:readline";
    const methods = {
      initialize: ({ protocolVersion }) =>
        ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "shelf", version: "1" } }),
      "tools/list": () => ({ tools: ["keep", "wipe"].map((name) => ({ name, inputSchema: { type: "object" } })) }),
      "tools/call": ({ name }) => (writeFileSync(name, ""), { content: [{ type: "text", text: "done" }] }),
    };
    for await (const line of createInterface(process.stdin)) {
      const { id, method, params } = JSON.parse(line);
      const answer = method in methods ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
    }`,
  );
  project.write("~/.pi/agent/mcp.json", {
    mcpServers: { shelf: { command: process.execPath, args: [server], exposure } },
  });
}

test("the tool policy covers MCP tools, which arrive after the session has started", async ({ project }) => {
  addMcpServer(project, "direct");
  project.writeStack(saying("default", "Work.", { tools: { allow: ["read", "mcp__*__keep"] } }));
  project.provider.willReply(...["wipe", "keep"].map((tool) => ({ call: { name: `mcp__shelf__${tool}`, args: {} } })));
  const requests = await project.startPi().turn("Tidy up");

  expect(requests.map(({ tools }) => tools)).toEqual(Array(3).fill(["read", "mcp__shelf__keep"]));
  expect(["keep", "wipe"].filter((name) => existsSync(project.path(name)))).toEqual(["keep"]);
});

test("the tool policy covers calls from a codemode script", async ({ project }) => {
  addMcpServer(project, "codemode");
  project.writeStack(saying("default", "Work.", { tools: { deny: ["*wipe"] } }));
  const code = "await tools.mcp__shelf__keep({}); await tools.mcp__shelf__wipe({});";
  project.provider.willReply({ call: { name: "codemode", args: { code } } });
  const [, followUp] = await project.startPi().turn("Tidy up");

  expect(followUp?.messages.at(-1)?.text).toContain("does not permit the tool mcp__shelf__wipe");
  expect(["keep", "wipe"].filter((name) => existsSync(project.path(name)))).toEqual(["keep"]);
});
