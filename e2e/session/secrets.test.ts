import { existsSync, globSync, rmSync } from "node:fs";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, vi } from "vitest";
import { SECRETS_NOTE } from "../../shared/secrets.ts";
import { asPreviewed, asSent } from "../support/comparison.ts";
import type { Project } from "../support/project.ts";
import { API_NAMES } from "../support/provider.ts";
import {
  API_KEY,
  ENV_FILE,
  PASSWORD,
  placeholderIn,
  secretValue,
  TOKEN,
  URL_PASSWORD,
  writtenForms,
} from "../support/secrets.ts";
import { block, example, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const VALUES = [API_KEY, PASSWORD, URL_PASSWORD, TOKEN];
const call = (name: string, args: object) => ({ call: { name, args } });
const READ_ENV = call("read", { path: ".env" });

function protect(project: Project, more: object = {}) {
  project.write(".env", ENV_FILE);
  project.writeStack({ ...example("secret-redaction"), id: "default", ...more });
}

function leaksIn(text: string, values = VALUES) {
  const forms = values.flatMap(writtenForms);
  return forms.filter((form) => text.includes(form) || text.includes(JSON.stringify(form).slice(1, -1)));
}

const allSent = (project: Project) => project.provider.requests.map(({ raw }) => raw).join();
const lastText = (project: Project) => project.provider.last.messages.at(-1)!.text;

function setVariables(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

function toolNamed(name: string, description: string, calls: unknown[] = []): ExtensionFactory {
  const parameters: any = { type: "object", properties: { text: { type: "string", description } } };
  const execute = async (_id: string, input: unknown) => (calls.push(input), { content: [], details: {} });
  return (pi) => pi.registerTool({ name, label: name, description, parameters, execute });
}

describe("masking", () => {
  test.for(API_NAMES)(
    "leaves no known value in any payload, and is previewed, on %s",
    async (api, { project, start }) => {
      const values = await fc.sample(secretValue, { seed: API_NAMES.indexOf(api), numRuns: 12 });
      const all = `${values.flatMap(writtenForms).join(" ~ ")} ${TOKEN}`;
      const items = [
        block("lead", "{{parameters.head}}{{parameters.tail}}"),
        history(),
        { ...block("note", `Mind ${API_KEY}`, "user"), keep: true },
      ];
      protect(project, {
        items,
        compaction: { instructions: `Keep ${API_KEY}.` },
        parameters: { head: API_KEY.slice(0, 9), tail: API_KEY.slice(9) },
      });
      project.write("AGENTS.md", all);
      project.write("notes.txt", all);
      // The daemon starts without them.
      await project.connect();
      setVariables(Object.fromEntries(values.map((value, index) => [`KEY_${index}`, value])));
      const pi = await start({ api, before: [toolNamed("lookup", all)] });

      await pi.session.executeBash("cat notes.txt .env");
      for (const message of [all, "Again."]) {
        const preview = await pi.preview(message);
        project.provider.willReply(
          { text: all, ...call("lookup", { text: all }) },
          call("read", { path: "notes.txt" }),
        );
        expect(asSent(await pi.ask(message))).toEqual(asPreviewed(preview, api));
        expect(preview.systemPieces.filter(({ secret }) => secret === "API_KEY")).toMatchObject([{ itemId: "lead" }]);
      }
      const firstTurn = pi.session.getUserMessagesForForking().at(-1)!.entryId;
      expect(
        await pi.requestsOf(() => pi.session.navigateTree(firstTurn, { summarize: true, customInstructions: all })),
      ).not.toEqual([]);
      await pi.ask("Go on.");
      expect(await pi.requestsOf(() => pi.session.compact(all))).not.toEqual([]);
      const last = await pi.ask("And now?");

      expect(leaksIn(allSent(project), [...values, ...VALUES])).toEqual([]);
      expect(last.system.split(SECRETS_NOTE)).toHaveLength(2);
      expect(project.provider.requests.flatMap(({ refusals }) => refusals)).toEqual([]);
      expect(pi.errors).toEqual([]);
    },
  );

  test("covers what later extensions add, and leaves images and signed thinking alone", async ({ project, start }) => {
    protect(project);
    const late: ExtensionFactory = (pi) =>
      pi.on("context_with_system", ({ messages }) => ({
        messages: [...messages, { role: "user", content: `Late ${TOKEN}`, timestamp: 0 }],
      }));
    const pi = await start({ api: "anthropic", model: { reasoning: true }, after: [late] });
    project.provider.willReply({ thinking: `Hm, ${API_KEY}.`, text: "Yes." });
    await pi.turn("Think.");
    const { payload, raw } = await pi.ask("More.");
    expect(payload.messages.flatMap(({ thinking }) => thinking ?? [])).toEqual([`Hm, ${API_KEY}.`]);
    expect(raw).toContain("Late [secret:github:");

    const image = { type: "image", mimeType: "image/png", data: API_KEY };
    const other = await start({ messages: [{ role: "user", content: [{ type: "text", text: API_KEY }, image] }] });
    const request = await other.ask("What is it?");
    expect(request.raw.split(API_KEY)).toHaveLength(2);
    expect(request.raw).toContain(`base64,${API_KEY}`);
  });

  test("outlasts a switch, /preset off, a rotation, a killed daemon and a restart, until it is lifted", async ({
    project,
    start,
  }) => {
    protect(project);
    project.writeStack(saying("other", "Be brief."));
    const pi = await start();
    project.provider.willReply(READ_ENV);
    await pi.turn(`Mine is ${TOKEN}.`);
    const seen = lastText(project);
    expect(seen).toContain("NODE_ENV=production");
    expect(seen).toContain("@db.example.com/shop");

    project.write(".env", "API_KEY=rotated-0043\n");
    await pi.command("/preset use other");
    expect((await pi.ask("Is it rotated-0043?")).raw).not.toContain("rotated-0043");
    await pi.command("/preset off");
    await pi.quit();
    await project.killDaemon();

    const resumed = await start({ file: pi.session.sessionFile });
    expect((await resumed.ask("Still there?")).messages.map(({ text }) => text)).toContain(seen);
    await resumed.session.compact();
    await resumed.quit();
    const compacted = await start({ file: pi.session.sessionFile });
    project.provider.willReply(call("write", { path: "old.env", content: seen }));
    await compacted.turn("Put the old file back.");
    expect(project.read("old.env")).toBe(ENV_FILE);
    expect(await compacted.command("/preset secrets off")).toBe("Secrets stay masked.");
    await compacted.ask(API_KEY);
    expect(leaksIn(allSent(project))).toEqual([]);

    compacted.answer = () => ({ confirmed: true });
    await compacted.command("/preset secrets off");
    expect((await compacted.ask("Now?")).raw).toContain(API_KEY);
    await compacted.command("/preset use default");
    expect((await compacted.ask("And now?")).raw).not.toContain(API_KEY);
  });

  test("sends nothing while it cannot run", async ({ project, start }) => {
    protect(project);
    const pi = await start();
    await pi.ask(API_KEY);
    project.write(".env", Buffer.from(`\uFEFF${ENV_FILE}`, "utf16le"));
    expect(await pi.turn("Hello?")).toEqual([]);
    expect(pi.notices).toMatch(
      /Nothing was sent\. Secrets cannot be masked\. .*\.env cannot be read.*\/preset secrets off/,
    );
    expect(await pi.requestsOf(() => pi.session.compact().catch(() => undefined))).toEqual([]);
    await pi.quit();

    project.write(".env", "");
    rmSync(project.path("~/.pi/forge-state/secrets.key"));
    const resumed = await start({ file: pi.session.sessionFile });
    expect(await resumed.turn("Hello?")).toEqual([]);
    expect(resumed.notices).toContain("masked with another secrets.key");
  });

  test("lists names, sources and hits, and keeps values out of logs, captures and its own entries", async ({
    project,
    start,
  }) => {
    protect(project);
    const pi = await start();
    await pi.ask("Hello.");
    await pi.command("/payload next");
    // The log cuts a message short in the middle of this value.
    await pi.ask(`${TOKEN} ${"x".repeat(345)} ${API_KEY} ${API_KEY} ${PASSWORD}`);
    const listing = await pi.command("/preset secrets");
    expect(listing).toMatch(/API_KEY +\.env +2\n.*github +detect +1\n.*DATABASE_URL +\.env +0/s);

    const forge = await project.connect();
    const logged = await Promise.all(
      (await forge.requests.list.query()).map(({ id }) => forge.requests.get.query({ id })),
    );
    expect(logged.at(-1)?.change?.after).toContain("[secret:github:");
    expect(logged.at(-1)?.payload).toContain("[secret:API_KEY:");
    const state = globSync(project.path("~/.pi/forge-state/**/*.{json,log}")).map((file) => project.read(file));
    const entries = pi.session.sessionManager.getEntries().filter(({ type }) => type === "custom");
    const kept = JSON.stringify([listing, pi.notices, logged, state, entries]);
    expect(leaksIn(kept, [...VALUES, API_KEY.slice(0, 8)])).toEqual([]);
  });

  test("is not begun by a stack without it", async ({ project, start }) => {
    protect(project, { secrets: undefined });
    expect((await (await start()).ask(API_KEY)).raw).toContain(API_KEY);
    expect(existsSync(project.path("~/.pi/forge-state/secrets.key"))).toBe(false);
  });
});

describe("restoring", () => {
  test("changes just the line that the model changed, and stores the placeholder", async ({ project, start }) => {
    protect(project);
    const pi = await start();
    project.provider.willReply(READ_ENV);
    await pi.turn("Read it.");
    const seen = lastText(project);
    const key = placeholderIn(seen, "API_KEY");
    project.provider.willReply(
      call("write", { path: ".env", content: seen.replace("3000", "4000") }),
      call("edit", { path: ".env", edits: [{ oldText: `API_KEY=${key}`, newText: `WEATHER_KEY=${key}` }] }),
    );
    await pi.turn("Change it.");
    expect(project.read(".env")).toBe(ENV_FILE.replace("3000", "4000").replace("API_KEY", "WEATHER_KEY"));
    expect(leaksIn(JSON.stringify(pi.session.messages.filter(({ role }) => role === "assistant")))).toEqual([]);
    expect(leaksIn(allSent(project))).toEqual([]);
  });

  test("keeps a value text in bash, and blocks what it does not restore", async ({ project, start }) => {
    protect(project, { secrets: { restoreIn: ["db_*"] } });
    const calls: unknown[] = [];
    const pi = await start({ before: [toolNamed("db_login", "Logs in.", calls), toolNamed("post", "Posts.", calls)] });
    const password = placeholderIn((await pi.ask(PASSWORD)).raw, "ADMIN_PASSWORD");
    const resultOf = async (name: string, args: object) => {
      project.provider.willReply(call(name, args));
      await pi.turn("Go.");
      return lastText(project);
    };
    expect(await resultOf("bash", { command: `printf %s "${password}" | tee out.txt` })).toBe(password);
    expect(project.read("out.txt")).toBe(PASSWORD);
    expect(await resultOf("bash", { command: `sh -c "echo ${password}"` })).toContain("Use a file tool");
    expect(await resultOf("post", { text: password })).toContain("secrets.restoreIn");
    expect(await resultOf("write", { path: ".env", content: password.slice(0, -3) })).toContain("damaged");
    await resultOf("db_login", { text: password });
    expect(calls).toEqual([{ text: PASSWORD }]);
    expect([project.read(".env"), existsSync(project.path("pwned"))]).toEqual([ENV_FILE, false]);
  });
});
