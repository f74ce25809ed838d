import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { PI_CLI, type Project, ROOT } from "./support/project.ts";
import { example, saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const PI_EXAMPLES = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/examples/extensions");

/** An MCP server with two plain tools, and one whose parameter no provider would take. */
const DOCS_SERVER = `
import { createInterface } from "node:readline";
const tool = (name, parameter) => ({ name, description: "Finds pages by " + name, inputSchema: { type: "object", properties: { [parameter]: { type: "string" } } } });
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "docs", version: "1" } },
  "tools/list": { tools: [tool("search", "query"), tool("purge", "query"), tool("vector", "$near")] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}`;

function addDocsServer(project: Project, exposure?: string) {
  const args = [project.write("~/docs-server.mjs", DOCS_SERVER)];
  project.write("~/.pi/agent/mcp.json", { mcpServers: { docs: { command: process.execPath, args, exposure } } });
}

test("pi -p waits for an MCP server that the stack names, and leaves out a tool that providers refuse", async ({
  project,
}) => {
  addDocsServer(project);
  project.writeStack(saying("default", "Ours.", { tools: { allow: ["read", "mcp__docs__*"] } }));
  await project.printPi("Hello");
  expect(project.provider.last.tools).toEqual(["read", "mcp__docs__search", "mcp__docs__purge"]);
});

test("tool_search does not announce a denied tool", async ({ project }) => {
  addDocsServer(project, "deferred");
  project.writeStack(saying("default", "Ours.", { tools: { deny: ["mcp__docs__purge"] } }));
  project.provider.willReply({ call: { name: "tool_search", args: { query: "finds pages" } } });
  await project.printPi("Hello");

  expect(project.provider.last.messages.at(-1)?.text).toContain("mcp__docs__search");
  expect(project.provider.last.raw).not.toContain("purge");
});

test("Pi's plan mode keeps edit off under a stack that allows it", async ({ project }) => {
  project.writeStack(example("surgical-patcher"));
  await project.printPi("Hello", { args: ["-e", join(PI_EXAMPLES, "plan-mode"), "--stack", "patcher", "--plan"] });
  expect(project.provider.last.tools).toEqual(["read", "bash"]);
});

describe("trust", () => {
  const printIn = (project: Project, folder: string, ...args: string[]) => {
    mkdirSync(project.path(folder), { recursive: true });
    mkdirSync(project.path(".git"), { recursive: true });
    const script = `process.chdir(${JSON.stringify(folder)}); await import(${JSON.stringify(PI_CLI)});`;
    return project.node([
      project.write("~/pi.mjs", script),
      "--model",
      "offline-openai/offline-model",
      "-e",
      ROOT,
      ...args,
      "-p",
      "Hello",
    ]);
  };

  test.for([".", "src"])("in %s, an untrusted project's stack is skipped with a word", async (folder, { project }) => {
    project.writeStack(saying("default", "Ours."));
    project.write(".pi/settings.json", {});
    const { stderr } = await printIn(project, folder);
    expect(stderr.match(/are skipped, because that project is not trusted/g)).toHaveLength(1);
    expect(project.provider.last.system).not.toBe("Ours.");

    project.write("~/.pi/agent/trust.json", { [project.dir]: true, [project.path("src")]: false });
    await printIn(project, folder);
    expect(project.provider.last.system).toBe("Ours.");
  });

  test('defaultProjectTrust "never" counts for a project that has only stacks', async ({ project }) => {
    project.writeStack(saying("default", "Ours."));
    project.write("~/.pi/agent/settings.json", { defaultProjectTrust: "never" });
    expect((await project.printPi("Hello")).stderr).toContain("not trusted");
    expect(project.provider.last.system).not.toBe("Ours.");
  });
});

test("under Pi's SDK, a stopped request leaves the host's exit code alone", async ({ project }) => {
  const host = `
    const { createAgentSession, DefaultResourceLoader, getAgentDir } = await import(${JSON.stringify(join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/index.js"))});
    const resourceLoader = new DefaultResourceLoader({ cwd: process.cwd(), agentDir: getAgentDir(), additionalExtensionPaths: [${JSON.stringify(ROOT)}] });
    await resourceLoader.reload();
    const { session } = await createAgentSession({ resourceLoader });
    await session.bindExtensions({});
    await session.prompt("Hello");
    session.dispose();`;
  project.write(".pi/forge/prompt-stacks/default.json", "{");
  const { code, stderr } = await project.node([project.write("~/host.mjs", host)]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("Nothing was sent")]);
});
