import { expect, test } from "vitest";
import { Conversations } from "../../daemon/worker/conversation.ts";
import { HeldStacks } from "../../daemon/worker/held-stacks.ts";
import { Jobs } from "../../daemon/worker/jobs.ts";
import { Maskers } from "../../daemon/worker/masking.ts";
import { Renderer } from "../../daemon/worker/renderer.ts";
import { createRegistry } from "../../daemon/compiler/registry.ts";
import { sampleFacts } from "../../daemon/compiler/samples.ts";
import { applyPlan } from "../../pi-client/request/apply-plan.ts";
import { Planner } from "../../pi-client/request/planner.ts";
import { history, load, rule } from "../support/stacks.ts";

/** A Pi's planner wired straight to the worker's jobs, with the answers as they would cross the wire. */
function wire() {
  const version = load({ items: [history()], regex: { rules: [rule("red", "blue", { stage: "history" })] } });
  const source = { revision: version.revision, stack: version.require() };
  const modules: any = { load() {}, registry: () => createRegistry(), diagnostics: () => [] };
  const stacks = new HeldStacks();
  stacks.jobs.holdStack(source.revision, source.stack);
  const renderer = new Renderer(modules, () => Promise.reject(new Error("No Pi is attached.")));
  const maskers = new Maskers({ project: "/project", state: "/state" });
  const jobs = new Jobs("/project", stacks, new Conversations(), renderer, modules, maskers, { logRequest() {} });
  const audience = { projectCode: false, pi: { clientId: "pi", sessionId: "s", packages: { macros: [], slots: [] } } };
  const answers: string[] = [];
  const mutate = async (request: any) => {
    answers.push(JSON.stringify((await jobs.plan(request, source.revision, audience)).answer));
    return JSON.parse(answers.at(-1)!);
  };
  const planner = new Planner({} as any);
  const stack: any = { ...source, needsText: true };

  async function send(texts: string[], end = texts.length, deliver = mutate): Promise<string[]> {
    const messages: any[] = texts.map((content, timestamp) => ({ role: "user", content, timestamp }));
    const api: any = { pi: { plan: { mutate: deliver } } };
    const facts = sampleFacts({}, "/project");
    const place = { opening: end - 1, lastUser: end - 1, end };
    const kind = end < texts.length ? "follow-up" : "first";
    const { plan } = await planner.plan(
      api,
      { messages, kept: [], facts, withText: true },
      { requestId: "r", kind, stack, place },
    );
    return applyPlan(plan, messages, stack).map(({ content }: any) => content[0].text ?? content);
  }
  return { send, mutate, answers };
}

test("a rewritten message crosses the wire once, though a follow-up went without it", async () => {
  const { send, answers } = wire();

  expect(await send(["red fox"])).toEqual(["blue fox"]);
  expect(await send(["red fox", "red result"], 1)).toEqual(["red fox", "red result"]);
  expect(await send(["red fox", "red result", "red hen"])).toEqual(["blue fox", "blue result", "blue hen"]);
  expect(answers.filter((answer) => answer.includes("blue")).map((answer) => answer.match(/blue/g)?.length)).toEqual([
    1, 2,
  ]);
});

test("another branch's message never gets the patch of the one that stood in its place", async () => {
  const { send } = wire();
  await send(["red fox", "red hen"]);

  expect(await send(["red fox", "red owl"])).toEqual(["blue fox", "blue owl"]);
  expect(await send(["grey fox", "red owl"])).toEqual(["grey fox", "blue owl"]);
});

test("an answer that overtakes the one it builds on is refused, and the next try starts afresh", async () => {
  const { send, mutate } = wire();
  await send(["red fox"]);
  const planned = Promise.withResolvers();
  void send(["red hen"], 1, (request) => new Promise(() => planned.resolve(mutate(request))));
  await planned.promise;

  await expect(send(["red hen"])).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
  expect(await send(["red hen"])).toEqual(["blue hen"]);
});
