import { expect, vi } from "vitest";
import type { Project } from "../support/project.ts";
import { API_NAMES, type Received } from "../support/provider.ts";
import { API_KEY, ENV_FILE } from "../support/secrets.ts";
import type { Session } from "../support/session.ts";
import { block, history, saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const MESSAGE = `Is ${API_KEY} for Falcon?`;
const RULE = { id: "codename", stage: "history", pattern: "Falcon", flags: "g", replace: "the project" };
const DRAFT = {
  schemaVersion: 2,
  id: "default",
  secrets: {},
  tools: { deny: ["bash"] },
  sampling: { maxTokens: 3000 },
  regex: { rules: [RULE] },
  items: [block("tone", `Be florid about ${API_KEY}.`), history(), block("reminder", "Rhyme.", "user")],
};

async function tryIn(project: Project, pi: Session, draft: object, signal?: AbortSignal) {
  const source = { id: "default", text: JSON.stringify(draft), message: MESSAGE };
  await pi.preview({ id: "default" });
  const forge = await project.connect();
  return forge.sessions.tryStack.mutate({ ...source, sessionId: pi.session.sessionId }, { signal });
}

/** A try is routed apart from the session. */
const bodyOf = ({ body }: Received) => ({ ...body, prompt_cache_key: undefined });

test.for(API_NAMES)(
  "a tried draft is the request that a turn sends with it, on %s",
  async (api, { project, start }) => {
    project.write(".env", ENV_FILE);
    project.writeStack(saying("default", "Be brief."));
    const pi = await start({ api, model: { reasoning: true } });
    const { provider } = project;
    provider.willReply({ thinking: "Hm.", call: { name: "read", args: { path: ".env" } } }, { text: "Falcon is set." });
    await pi.turn("Look at Falcon.");
    const entries = structuredClone(pi.session.sessionManager.getEntries());

    provider.willReply({ thinking: "So.", text: "Yes.", call: { name: "write", args: { path: "made", content: "" } } });
    expect(await tryIn(project, pi, DRAFT)).toMatchObject({
      model: `offline-${api}/offline-model`,
      text: "Yes.",
      thinking: "So.",
      calls: [{ name: "write" }],
      usage: { output: 5 },
    });
    const tried = provider.last;
    expect(tried.raw).not.toMatch(new RegExp(`Falcon|${API_KEY}`));
    expect(() => project.read("made")).toThrow();
    expect(pi.session.sessionManager.getEntries()).toEqual(entries);

    project.writeStack(DRAFT);
    await pi.command("/preset reload");
    expect(bodyOf(tried)).toEqual(bodyOf(await pi.ask(MESSAGE)));
  },
);

test.for(API_NAMES)("a stack that keeps Pi's prompt is tried as it is sent, on %s", async (api, { project, start }) => {
  const stack = { schemaVersion: 2, id: "default", mode: "append", sampling: { temperature: 0.3 }, items: [history()] };
  project.writeStack(stack);
  const pi = await start({ api, model: { compat: { supportsMidConvoSystemMessages: true } } });
  for (let turn = 0; turn < 2; turn++) {
    await tryIn(project, pi, stack);
    expect(bodyOf(project.provider.last)).toEqual(bodyOf(await pi.ask(MESSAGE)));
  }
});

test("a draft goes to its own model, and nowhere if it cannot be sent as it is", async ({ project, start }) => {
  const stack = saying("default", "Be brief.");
  project.writeStack(stack);
  const pi = await start();
  await expect(tryIn(project, pi, { ...stack, model: "offline-openai/absent" })).rejects.toThrow("Pi has no model");
  const broken = { schemaVersion: 2, id: "default", items: [block("tone", "{{ parameters.absent }}")] };
  await expect(tryIn(project, pi, broken)).rejects.toThrow(/Nothing was sent.*absent/);
  expect(project.provider.requests).toEqual([]);

  await tryIn(project, pi, { ...stack, model: "offline-anthropic/offline-model", sampling: { stop: ["END"] } });
  expect(project.provider.last).toMatchObject({ api: "anthropic", body: { stop_sequences: ["END"] } });
  expect(pi.session.model?.provider).toBe("offline-openai");

  project.provider.willReply({ status: 400 });
  expect((await tryIn(project, pi, stack)).error).toContain("400");
});

test("images that Pi blocks stay out of a try", async ({ project, start }) => {
  const stack = saying("default", "Be brief.");
  project.writeStack(stack);
  project.write("~/.pi/agent/settings.json", { images: { blockImages: true } });
  const content = [{ type: "image", data: "UGljdHVyZQ==", mimeType: "image/png" }];
  await tryIn(project, await start({ messages: [{ role: "user", content }] }), stack);
  expect(project.provider.last.raw).not.toContain("UGljdHVyZQ");
});

test.for(["hanging up", "Pi's end", "the daemon's death"])("%s stops a try", async (cause, { project, start }) => {
  const stack = saying("default", "Be brief.");
  project.writeStack(stack);
  const pi = await start();
  project.provider.willReply({ meanwhile: () => new Promise(() => undefined) });
  const caller = new AbortController();
  const failed = expect(tryIn(project, pi, stack, caller.signal)).rejects.toThrow();
  const request = await vi.waitUntil(() => project.provider.requests[0], { timeout: 20_000 });
  expect((await pi.preview()).system).toBe("Be brief.");
  expect(request.isClosed).toBe(false);

  if (cause === "hanging up") caller.abort();
  else if (cause === "Pi's end") await pi.quit();
  else process.kill(project.runningDaemons()[0]!, "SIGKILL");
  await failed;
  await expect.poll(() => request.isClosed, { timeout: 20_000 }).toBe(true);
  expect(project.provider.requests).toHaveLength(1);
});
