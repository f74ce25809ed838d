import { describe, expect, vi } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { addModels, BIG, OWN, settingsOf } from "../support/models.ts";
import { block } from "../support/stacks.ts";
import { test } from "./test.ts";

const stackOf = (id: string, more: object = {}) => ({ id, mode: "append", items: [block("main", id)], ...more });
const PLAN = stackOf("plan", { model: BIG, thinkingLevel: "high" });

test.beforeEach(({ project }) => addModels(project));

describe("a stack's model and level", () => {
  test("apply on activation as previewed, and go when it is left", async ({ project, start }) => {
    project.writeStack(PLAN);
    project.writeStack(stackOf("plain"));
    const saved = project.read("~/.pi/agent/settings.json");
    const pi = await start();
    const preview = await pi.preview({ id: "plan", message: "one" });
    expect(preview.settings).toEqual({ model: BIG, thinkingLevel: "high" });
    expect(preview.available.models).toContain(BIG);

    expect(await pi.command("/preset use plan")).toBe(`Stack "plan" is active. Model: ${BIG}, thinking: high.`);
    const request = await pi.ask("one");
    expect(request.body).toMatchObject({ model: "big", reasoning_effort: "high" });
    expect(asSent(request)).toEqual(asPreviewed(preview, "openai"));
    await pi.command("/preset use plain");
    expect(settingsOf(pi)).toEqual([OWN, "off"]);
    await pi.command("/preset use plan");
    await project.killDaemon();
    await pi.command("/preset use none");
    expect((await pi.ask("two")).body.model).toBe("offline-model");
    expect(project.read("~/.pi/agent/settings.json")).toBe(saved);
  });

  test.for([
    [{ model: "extra/bigg" }, 'Pi has no model "extra/bigg". Did you mean "extra/big"?'],
    [{ model: "keyless/big" }, "Pi has no key for keyless/big."],
    [{ model: "extra/small", thinkingLevel: "high" }, 'extra/small has no thinking level "high". Use off.'],
  ] as const)("refuse the whole switch: %j", async ([fields, reason], { project, start }) => {
    project.writeStack(PLAN);
    project.writeStack(stackOf("bad", { ...fields, tools: { allow: ["read"] } }));
    const pi = await start();
    await pi.command("/preset use plan");
    expect(await pi.command("/preset use bad")).toContain(`Stack "bad" cannot be activated. ${reason}`);
    expect([pi.status, ...settingsOf(pi)]).toEqual(["stack: plan", BIG, "high"]);
    expect((await pi.preview()).settings.model).toBe(BIG);
    expect((await pi.ask("one")).tools).toContain("bash");
    expect(await pi.command("/preset validate bad")).toContain(reason);
  });

  test("stop the requests of a stack that activates itself and cannot have them", async ({ project, start }) => {
    project.writeStack(stackOf("default", { model: "no/such" }));
    const pi = await start();
    expect(await pi.turn("one")).toEqual([]);
    expect(pi.notices).toMatch(/Nothing was sent.* Pi has no model "no\/such"/);
    await pi.command("/preset use none");
    expect((await pi.ask("two")).body.model).toBe("offline-model");
  });

  test("yield to a later /model, across a daemon kill, a reload, compaction and leaving", async ({
    project,
    start,
  }) => {
    project.writeStack({ ...PLAN, autoActivate: true });
    const pi = await start();
    expect((await pi.ask("one")).body.model).toBe("big");
    expect(pi.notices).toBe(`pi-forge: Stack "plan" has switched the model from ${OWN} to ${BIG}.`);
    await pi.session.setModel(pi.session.modelRuntime.getModel("extra", "small")!);
    await project.killDaemon();
    await pi.session.reload();
    await pi.ask("two");
    await pi.session.compact();
    expect((await pi.ask("three")).body.model).toBe("small");
    await pi.command("/preset use none");
    expect(settingsOf(pi)[0]).toBe("extra/small");
  });

  test("follow the branch in the tree, and in a fork", async ({ project, start }) => {
    project.writeStack(PLAN);
    const pi = await start();
    await pi.ask("one");
    const before = pi.session.sessionManager.getLeafId()!;
    await pi.command("/preset use plan");
    await pi.ask("two");
    await pi.ask("three");
    const after = pi.session.sessionManager.getLeafId()!;
    await pi.session.navigateTree(before);
    expect(settingsOf(pi)).toEqual([OWN, "off"]);
    await pi.session.navigateTree(after);
    expect(settingsOf(pi)).toEqual([BIG, "high"]);
    await pi.runtime.fork(pi.session.getUserMessagesForForking().at(-1)!.entryId);
    expect((await pi.ask("other")).body.model).toBe("big");
    await pi.command("/preset off");
    expect(settingsOf(pi)).toEqual([OWN, "off"]);
  });

  test("follow an edit of the file, and a switch in mid-run waits for the next turn", async ({ project, start }) => {
    project.writeStack(PLAN);
    project.writeStack(stackOf("default", { model: "extra/small" }));
    const pi = await start();
    await pi.ask("one");
    project.writeStack(stackOf("default", { model: OWN }));
    const call = { name: "bash", args: { command: "true" } };
    project.provider.willReply(
      { call, meanwhile: () => pi.command("/preset use plan") },
      { call, meanwhile: () => pi.session.steer("and this") },
    );
    expect((await pi.turn("two")).map(({ body }) => body.model)).toEqual(["offline-model", "offline-model", "big"]);
  });

  test("a level alone goes as far as the model does", async ({ project, start }) => {
    project.writeStack(stackOf("deep", { thinkingLevel: "high" }));
    const pi = await start();
    expect(await pi.command("/preset use deep")).toContain('has no thinking level "high", so it is "off"');
    expect(pi.status).toBe("stack: deep");
  });

  test("lose to --model and --thinking, and come back with a resumed session", async ({ project }) => {
    project.writeStack({ ...PLAN, thinkingLevel: "low", autoActivate: true });
    const pi = project.startPi({ model: { reasoning: true }, args: ["--thinking", "medium"] });
    expect((await pi.ask("one")).body).toMatchObject({ model: "offline-model", reasoning_effort: "medium" });
    await pi.command("/preset use plan");
    expect((await pi.ask("two")).body).toMatchObject({ model: "big", reasoning_effort: "low" });
    await pi.quit();

    const resumed = project.startPi({ model: { reasoning: true }, withoutModel: true, args: ["--continue"] });
    expect((await resumed.ask("three")).body).toMatchObject({ model: "big", reasoning_effort: "low" });
    await resumed.command("/preset off");
    expect((await resumed.ask("four")).body).toMatchObject({ model: "offline-model", reasoning_effort: "medium" });
  });
});

describe("sampling", () => {
  const sampling = {
    temperature: 0.3,
    topP: 0.8,
    topK: 7,
    frequencyPenalty: 0.1,
    maxTokens: 500,
    stop: ["END"],
    seed: 4,
  };

  test.for([
    [
      "openai",
      { temperature: 0.3, top_p: 0.8, frequency_penalty: 0.1, max_completion_tokens: 500, stop: ["END"], seed: 4 },
      ["topK"],
    ],
    [
      "responses",
      { temperature: 0.3, top_p: 0.8, max_output_tokens: 500 },
      ["topK", "frequencyPenalty", "stop", "seed"],
    ],
    [
      "anthropic",
      { temperature: 0.3, top_p: 0.8, top_k: 7, max_tokens: 500, stop_sequences: ["END"] },
      ["frequencyPenalty", "seed"],
    ],
    [
      "gemini",
      {
        generationConfig: {
          temperature: 0.3,
          topP: 0.8,
          topK: 7,
          maxOutputTokens: 500,
          stopSequences: ["END"],
          seed: 4,
        },
      },
      [],
    ],
  ] as const)("is mapped for %s, with one warning for the rest", async ([api, fields, refused], { project, start }) => {
    project.writeStack(stackOf("default", { sampling }));
    const pi = await start({ api });
    const taken = Object.entries(sampling).filter(([name]) => !(refused as readonly string[]).includes(name));
    expect((await pi.preview()).settings.sampling).toEqual(Object.fromEntries(taken));
    await pi.ask("one");
    const { body } = await pi.ask("two");
    expect(body).toMatchObject(fields);
    expect(pi.notices.match(/Left out/g)?.length ?? 0).toBe(Math.min(refused.length, 1));
    for (const name of refused) expect(pi.notices).toContain(name);
    await pi.command("/preset off");
    expect((await pi.ask("three")).raw).not.toContain("temperature");
  });

  test("leaves Claude's thinking valid, and a warming request its cap", async ({ project, start }) => {
    project.writeStack(stackOf("default", { thinkingLevel: "high", sampling: { temperature: 0.3, maxTokens: 4000 } }));
    const pi = await start({ api: "anthropic", model: { reasoning: true } });
    const { body } = await pi.ask("one");
    expect(body).toMatchObject({ max_tokens: 4000, thinking: { budget_tokens: 2976 } });
    expect(body).not.toHaveProperty("temperature");
    const warming = await pi.session.extensionRunner.emitBeforeProviderRequest({ ...body, max_tokens: 1 });
    expect(warming).toMatchObject({ max_tokens: 1 });
  });

  test("goes by the route of a virtual model", async ({ project, start }) => {
    project.writeStack(stackOf("default", { model: "router/auto", sampling: { topK: 7, seed: 4 } }));
    const route = (_request: unknown, ctx: any) => ({
      model: ctx.modelRegistry.find("offline-anthropic", "offline-model"),
      thinkingLevel: "off" as const,
    });
    const pi = await start({
      before: [(api) => api.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route })],
    });
    await vi.waitUntil(() => pi.session.model?.id === "auto", 10_000);
    const { body } = await pi.ask("one");
    expect([body.top_k, body.seed]).toEqual([7, undefined]);
    expect(pi.notices).toContain("seed (not in the API anthropic-messages)");
  });
});

test("summaries get the stack's instructions beside the user's, under its rules", async ({ project, start }) => {
  const hide = { id: "hide", stage: "history", frequency: "request", pattern: "Osprey", flags: "g", replace: "[name]" };
  const compaction = { instructions: "Keep each decision on Osprey." };
  project.writeStack(stackOf("default", { compaction, regex: { rules: [hide] } }));
  project.writeStack(stackOf("ruleless", { compaction }));
  const pi = await start();
  await pi.ask("Osprey is late");
  const leaf = pi.session.sessionManager.getLeafId()!;
  await pi.ask("two");
  const summaries = await pi.requestsOf(() => pi.session.compact("And the dates."));
  expect(summaries).not.toEqual([]);
  for (const { raw } of summaries) expect(raw).toContain("Keep each decision on [name].\\n\\nAnd the dates.");
  expect(summaries.map(({ raw }) => raw).join()).not.toContain("Osprey");
  await pi.command("/preset use ruleless");
  await pi.ask("three");
  const [branch] = await pi.requestsOf(() => pi.session.navigateTree(leaf, { summarize: true }));
  expect(branch?.raw).toContain("Keep each decision on Osprey.");
});
