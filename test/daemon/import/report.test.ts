import { expect, test } from "vitest";
import { convert, HISTORY, inChat, listedUnder, preset, prompt } from "../../support/tavern.ts";

test.each([
  ["keep their place as `user` items", prompt("a"), "a"],
  ["In-chat prompts are `depth` items", inChat("a", 3), "a (depth 3)"],
  ["their triggers", prompt("a", { injection_trigger: ["swipe"] }), "a"],
  ["`system_prompt` is not false", prompt("a", { system_prompt: true }), "a"],
  ["depth is not a number", inChat("a", "3"), "a"],
  ["`injection_position` in quotes", inChat("a", 3, { injection_position: "1" }), "a"],
  ["Unknown macros are sent as written", prompt("{{weather::{{user}}}}", { name: "Sky" }), "{{weather}} in Sky"],
  ["own settings print a stock value", prompt("{{chatStart}}", { name: "Top" }), "{{chatStart}} in Top"],
  ["lack a closing tag", prompt("{{if .a}}", { name: "Open" }), "Open"],
  ["turns into the name", prompt("<user>x</user>", { name: "XML" }), "XML"],
  ["`{{summary}}` is empty", prompt("{{summary}}", { name: "So far" }), "So far"],
  ["Global variables", prompt("{{setGlobalVar::a::1}}", { name: "Count" }), "Count"],
])("names the prompt under: %s", (words, subject, expected) => {
  expect(listedUnder(convert(preset([HISTORY, subject])).report, words)).toEqual([expected]);
});

test("points out a closing assistant message, in the list or in the chat", () => {
  const closing = (...prompts: { identifier: string }[]) =>
    listedUnder(convert(preset([HISTORY, ...prompts])).report, "ends with an assistant item");
  const assistant = { role: "assistant" };
  const silent = prompt("{{// The end.}}\n{{.a = 1}}{{setvar::b::2}}{{trim}}");

  expect(closing(prompt("a", assistant), silent)).toEqual(["a"]);
  expect(closing(inChat("a", 0, assistant), silent)).toEqual(["a"]);
  expect(closing(inChat("b", 0), inChat("a", 0, assistant))).toEqual([]);
  expect(closing(prompt("a", assistant), prompt("{{.a}}"))).toEqual([]);
});

test("lists samplers with their values, and other settings and extensions by name", () => {
  const settings = { temperature: 0.8, reasoning_effort: "high", stream_openai: true, impersonation_prompt: "Be me." };
  const extensions = { tavern_helper: { scripts: [{ content: "launch()" }] } };
  const { report, text } = convert(preset([HISTORY], { ...settings, extensions }));
  expect(listedUnder(report, "samplers")).toEqual(["temperature: 0.8"]);
  expect(listedUnder(report, "Settings of SillyTavern")).toEqual(["stream_openai"]);
  expect(listedUnder(report, "impersonation")).toEqual(["impersonation_prompt"]);
  expect(listedUnder(report, "JavaScript never runs")).toEqual(["tavern_helper"]);
  expect(text + report).not.toContain("launch()");
});

test("secrets reach neither the stack nor the report", () => {
  const keys = ["reverse_proxy", "proxy_password", "custom_url", "custom_include_headers", "custom_include_body"];
  const accounts = ["azure_base_url", "vertexai_express_project_id", "workers_ai_account_id", "not_yet_invented"];
  const secrets = Object.fromEntries([...keys, ...accounts].map((key) => [key, "hunter2"]));
  const { text, report, summary } = convert(preset([prompt("a", secrets)], { ...secrets, extensions: secrets }));
  expect([text, report, ...summary].join()).not.toContain("hunter2");
  expect(report).toContain("Connection and account settings are left out.");
});

test("asks for the names that nobody gave, and for variables that a macro hides", () => {
  const { report } = convert(preset([HISTORY]), { set: { user: "Ren", Char: "Mira" } });
  expect(report).toContain("--set char=NAME");
  expect(report).not.toContain("--set user=NAME");
  expect(listedUnder(report, "Set `char` instead")).toEqual(["Char"]);
});

test("a prompt's name stays text, in Markdown and in a terminal", () => {
  const { report, summary } = convert(preset([HISTORY, prompt("a", { name: "`<img>`\n# \u001b[31m" })]));
  expect(report).toContain("  - `` `<img>` # \\x1b[31m ``\n");
  expect(summary.join()).not.toContain("\u001b");
});

test("the summary stays short however many prompts there are", () => {
  const prompts = Array.from({ length: 50 }, (_, index) => prompt(`p${index}`));
  const { report, summary } = convert(preset([HISTORY, ...prompts]));
  expect(summary.join("\n")).toContain("as user items. (p0, p1, p2 and 47 more)");
  expect(listedUnder(report, "keep their place")).toHaveLength(50);
});
