import { describe, expect } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { API_NAMES, type ApiName, Received } from "../support/provider.ts";
import { saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const echo = (word: string) => ({ name: "bash", args: { command: `printf ${word}` } });

describe.each(API_NAMES)("the %s stand-in", (api) => {
  test("takes stock Pi through an error, thinking and two calls", async ({ project, start }) => {
    const pi = await start({ api, stock: true, model: { reasoning: true } });
    project.provider.willReply({ status: 503 }, { thinking: "Hm.", text: "Both.", calls: [echo("a"), echo("b")] });
    const requests = await pi.turn("Hello");

    expect(requests.map(({ refusals }) => refusals)).toEqual([[], [], []]);
    expect(project.provider.last.payload).toMatchObject({
      system: expect.stringContaining("<rules>"),
      tools: ["read", "bash", "edit", "write"],
      messages: [
        { role: "user", text: "Hello" },
        { role: "assistant", text: "Both.", thinking: "Hm.", calls: [echo("a"), echo("b")] },
        { role: "tool", text: "a" },
        { role: "tool", text: "b" },
      ],
    });
    expect(project.provider.last.staleThinking).toEqual([]);
    const changed = new Received(api, project.provider.last.raw.replace('"Hello"', '"Bye"'));
    expect(changed.staleThinking).toEqual(api === "openai" ? [] : ["Hm."]);
    expect(pi.session.getLastAssistantText()).toBe("ok");
  });

  test("gets what the preview shows, in a conversation that is given", async ({ project, start }) => {
    project.writeStack(saying("default", "Ours."));
    const messages = [
      { role: "user", content: "one" },
      { role: "assistant", content: [{ type: "text", text: "two" }] },
    ];
    const pi = await start({ api, messages });
    const preview = await pi.preview("three");
    const request = await pi.ask("three");

    expect(request.messages.map(({ text }) => text)).toEqual(["one", "two", "three"]);
    expect(asSent(request)).toEqual(asPreviewed(preview, api));
    expect([request.system, pi.status]).toEqual(["Ours.", "stack: default"]);
  });
});

test.for(["openai", "anthropic", "responses"] as const)(
  "the %s stand-in reads a system message inside the conversation",
  async (api, { start }) => {
    const pi = await start({
      api,
      stock: true,
      model: { compat: { supportsMidConvoSystemMessages: true } },
      before: [(pi) => pi.on("before_agent_start", (e) => void (e.systemPromptOptions.sections.topic = e.prompt!))],
    });
    await pi.ask("tides");
    const { system, messages } = (await pi.ask("knots")).payload;

    expect(system).toContain("tides");
    expect(messages.filter(({ role }) => role === "system")).toMatchObject([{ text: expect.stringMatching(/knots/) }]);
  },
);

const user = { role: "user", content: "Hi" };
const prefill = (content: string) => [user, { role: "assistant", content }];
const call = { role: "assistant", tool_calls: [{ id: "c", function: { name: "ls", arguments: "{}" } }] };
const geminiLoop = [
  { role: "model", parts: [{ functionCall: { name: "ls", args: {} } }] },
  { role: "user", parts: [{ functionResponse: { name: "ls", response: { output: "" } } }] },
];

test.for<[ApiName, string, object]>([
  ["openai", "no messages", { messages: [] }],
  ["openai", "is empty", { messages: prefill(" ") }],
  ["openai", "has no result", { messages: [user, call, user] }],
  ["openai", "no such call", { messages: [user, { role: "tool", tool_call_id: "c", content: "" }] }],
  ["anthropic", "white space", { messages: prefill("Well, ") }],
  ["anthropic", "thinking is on", { messages: prefill("Well,"), thinking: { type: "enabled" } }],
  ["anthropic", "takes no closing", { messages: prefill("Well,"), model: "claude-opus-4-6" }],
  ["responses", "without its reasoning", { input: [{ ...prefill("Yes")[1], type: "message", id: "msg_rs_1" }] }],
  ["responses", "nothing after it", { input: [{ type: "reasoning", id: "rs_1", summary: [] }, user] }],
  ["gemini", "follows no user text", { contents: geminiLoop }],
])("the %s stand-in finds: %s", ([api, reason, body]) => {
  expect(new Received(api, JSON.stringify(body)).refusals.join()).toContain(reason);
});
