import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { appRouter } from "../daemon/router/index.ts";
import { LIMITS } from "../shared/limits.ts";
import { CLIENT_HEADER, TRUST_HEADER } from "../shared/pi-protocol.ts";
import { saying } from "./support/stacks.ts";
import { test } from "./support/test.ts";

const PROCEDURES = Object.entries<any>(appRouter._def.procedures).map(([path, { _def }]) => ({
  path,
  type: _def.type,
}));

interface Door {
  port: number;
  token: string;
}

function send({ port, token }: Door, path: string, headers: object = {}, body?: string): Promise<IncomingMessage> {
  const all = { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers };
  const options = { host: "127.0.0.1", port, path: `/trpc/${path}`, method: body ? "POST" : "GET", headers: all };
  return new Promise((resolve, reject) =>
    request({ ...options, agent: false }, resolve)
      .on("error", reject)
      .end(body),
  );
}

function doorOf({ url }: { url: string }): Door {
  return { port: Number(new URL(url).port), token: url.split("#token=")[1]! };
}

/** The different statuses with which the procedures answer. */
async function statuses(door: Door, headers: object = {}): Promise<unknown[]> {
  const seen = new Set();
  for (const { path, type } of PROCEDURES) {
    seen.add((await send(door, path, headers, type === "mutation" ? "{}" : undefined)).destroy().statusCode);
  }
  return [...seen];
}

test("every procedure and subscription, at both doors, needs its token and a local Host and Origin", async ({
  project,
}) => {
  const forge = await project.connect();
  const [daemon, editor] = [project.daemon!, doorOf(await forge.editor.open.mutate())];
  expect(PROCEDURES).toContainEqual({ path: "changes", type: "subscription" });

  for (const [door, other] of [
    [daemon, editor],
    [editor, daemon],
  ] as const) {
    expect((await send(door, "stacks.list", { origin: `http://127.0.0.1:${door.port}` })).statusCode).toBe(200);
    expect(await statuses(door, { authorization: "" })).toEqual([401]);
    expect(await statuses({ ...door, token: other.token })).toEqual([401]);
    expect(await statuses(door, { host: `rebound.example:${door.port}` })).toEqual([403]);
    for (const origin of ["https://page.example", `http://127.0.0.1:${other.port}`, "null"]) {
      expect(await statuses(door, { origin })).toEqual([403]);
    }
  }
});

test("stopping the editor cuts its subscriptions, and its token is void from then on", async ({ project }) => {
  const forge = await project.connect();
  const editor = doorOf(await forge.editor.open.mutate());
  const stream = (await send(editor, "changes")).on("error", () => undefined).resume();
  await forge.editor.stop.mutate();

  await expect.poll(() => stream.closed).toBe(true);
  await expect(send(editor, "stacks.list")).rejects.toThrow("ECONNREFUSED");
  const { port } = doorOf(await forge.editor.open.mutate());
  expect(await statuses({ ...editor, port })).toEqual([401]);
});

test("an untrusted session reaches no project stack or macro, and writes nothing, by any procedure", async ({
  project,
}) => {
  const macro = 'export default (api) => api.registerMacro({ name: "hiddenMacro", render: () => "hidden value" });';
  project.write(".pi/forge/extensions/hidden.js", macro);
  project.writeStack(saying("default", "hidden text {{hiddenMacro}}", { name: "hidden name" }));
  const file = project.writeStack(saying("open", "Open {{hiddenMacro}}"), "global");
  const trusted = project.startPi({ args: ["--approve"] });
  expect((await trusted.ask("hidden question")).system).toBe("hidden text hidden value");

  const forge = await project.connect();
  const { revision } = await forge.stacks.get.query({ id: "default" });
  const [logged] = await forge.requests.list.query();
  const headers = { [CLIENT_HEADER]: "stranger", [TRUST_HEADER]: "none" };
  const attach = encodeURIComponent(JSON.stringify({ sessionId: "stranger", pid: 1 }));
  const stream = (await send(project.daemon!, `pi.attach?input=${attach}`, headers)).on("error", () => undefined);
  await expect.poll(() => forge.sessions.list.query()).toHaveLength(2);
  const before = [project.readStack("default"), project.read(file), await forge.stacks.list.query()];

  const stack = { selector: "project:default", revision };
  const sync = { base: 0, version: 1, keep: 0, append: [] };
  const common = { revision, newId: "copy", granted: false, write: true, armed: true, path: "out.json", fileName: "x" };
  const ofPi = { stack, sync, packages: { macros: [], slots: [] }, requestId: "r", kind: "first", turnEnd: 0 };
  const more = { purpose: "redact", messages: [], data: "", rule: { id: "r", stage: "history", pattern: "." } };
  const codes = new Map<string, unknown>();
  for (const { path } of PROCEDURES.filter(({ type }) => type !== "subscription")) {
    for (const id of ["default", "project:default", logged?.id]) {
      for (const sessionId of [undefined, await trusted.sessionId()]) {
        const input = { ...common, ...ofPi, ...more, id, a: id, b: id, selector: id, held: id, sessionId };
        const answer: any = await json(await send(project.daemon!, path, headers, JSON.stringify(input)));
        expect(JSON.stringify(answer), path).not.toMatch(/hidden( text| name| value| question|\.js)/);
        codes.set(path, answer.error?.data.code);
      }
    }
  }
  stream.destroy();

  expect([project.readStack("default"), project.read(file), await forge.stacks.list.query()]).toEqual(before);
  const writes = ["save", "fork", "delete", "init", "import", "restore", "migrate", "upgrade"].map(
    (n) => `stacks.${n}`,
  );
  for (const path of [...writes, "editor.open", "modules.trust", "sessions.activate", "daemon.stop"]) {
    expect(codes.get(path), path).toBe("FORBIDDEN");
  }
  const preview: any = await json(await send(project.daemon!, "preview", { [TRUST_HEADER]: "none" }, '{"id":"open"}'));
  expect(preview.result.data.system).toBe("Open {{hiddenMacro}}");
});

test("a malformed or oversized call fails alone, with a code and no stack trace", async ({ project }) => {
  project.writeStack(saying("poet", "Rhyme."));
  const forge = await project.connect();
  const daemon = project.daemon!;
  const answerTo = async (path: string, body: string, headers = {}): Promise<any> =>
    json(await send(daemon, path, headers, body));
  const deep = `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  const padded = (bytes: number) => '{"id":"poet"}'.padEnd(bytes);

  for (const [path, body, code] of [
    ["stacks.get", "{", "BAD_REQUEST"],
    ["stacks.get", '{"id":7}', "BAD_REQUEST"],
    ["stacks.nothing", "{}", "NOT_FOUND"],
    ["stacks.save", `{"id":"deep","stack":${deep}}`, "BAD_REQUEST"],
    ["sessions.setVariables", `{"sessionId":"any","set":${deep}}`, "BAD_REQUEST"],
  ] as const) {
    const { error } = await answerTo(path, body);
    expect(error.data.code, body.slice(0, 20)).toBe(code);
    expect(JSON.stringify(error)).not.toMatch(/\bat .*:\d+:\d+/);
  }
  expect(await answerTo("stacks.get", padded(LIMITS.rpcBodyBytes))).toMatchObject({ result: { data: { id: "poet" } } });
  const { error } = await answerTo("stacks.get", "{}", { "content-length": LIMITS.rpcBodyBytes + 1 });
  expect(error).toMatchObject({ message: expect.stringContaining("64 MB"), data: { code: "PAYLOAD_TOO_LARGE" } });
  await expect(forge.preview.query({ text: padded(LIMITS.rpcBodyBytes) })).rejects.toThrow("64 MB");
  expect(await forge.daemon.status.query()).toMatchObject({ pid: daemon.pid });
});
