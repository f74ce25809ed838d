import { expect, test } from "vitest";
import type { Facts } from "../../../shared/facts.ts";
import { compile } from "../../support/compile.ts";
import { block, history, slot } from "../../support/stacks.ts";

const PLAIN = { format: "plain" };

const FACTS: Partial<Facts> = {
  cwd: "C:\\work",
  tools: [
    { name: "bash", definition: "", snippet: "Run <it>\nnow", guidelines: [" Quote <paths> ", "Shared"] },
    { name: "ping", definition: "", guidelines: [] },
  ],
  promptGuidelines: ["Shared", "Extra"],
  sections: [
    { name: "rules", text: "<rules>\n- Try bash first\n- Quote <paths>\n- Shared\n- Extra\n- Stock\n</rules>" },
    { name: "docs", text: "<docs>\nLive docs\n</docs>" },
  ],
  skills: ["pdf", "manual", "web"].map((name) => ({
    name,
    description: "A & B",
    filePath: `/${name}.md`,
    disableModelInvocation: name === "manual",
  })),
  skillsIntro: "INTRO",
  contextFiles: [{ path: "a&b.md", content: "<one>\ntwo" }],
  appendSystemPrompt: "{{raw}}",
};

/** The slot's text, or undefined if it sends nothing. */
async function output(name: string, options: object, facts: Partial<Facts> = {}, stack: object = {}) {
  const items = [history(), block("set", "{{setvar::t::1}}"), slot(name, options, "user")];
  const { messages } = await compile(
    { items, variables: { b: "<2>", A: "1" }, skills: { deny: ["w*"] }, ...stack },
    { facts: { ...FACTS, ...facts }, variables: { s: [1] } },
  );
  return messages[1]?.replace("user: ", "");
}

test.each([
  [
    "tools",
    {},
    '<available_tools>\n  <tool name="bash">Run &lt;it&gt;\nnow</tool>\n' +
      '  <tool name="ping">No prompt snippet provided.</tool>\n</available_tools>',
  ],
  ["tools", PLAIN, "Available tools:\n- bash: Run <it>\n  now\n- ping: No prompt snippet provided."],
  ["tools", { ...PLAIN, onlyWithSnippets: true }, "Available tools:\n- bash: Run <it>\n  now"],
  [
    "tool-guidelines",
    {},
    "<tool_guidelines>\n- Try bash first.\n- Quote <paths>\n- Shared\n- Extra\n</tool_guidelines>",
  ],
  ["tool-guidelines", PLAIN, "Tool guidelines:\n- Try bash first.\n- Quote <paths>\n- Shared\n- Extra"],
  [
    "tool-guidelines",
    { ...PLAIN, heading: "", piStyle: true, includePiDefaultGuidelines: true },
    "- Try bash first\n- Quote <paths>\n- Shared\n- Extra\n- Stock",
  ],
  [
    "skills",
    {},
    "INTRO\n\n<available_skills>\n  <skill>\n    <name>pdf</name>\n    <description>A &amp; B</description>\n" +
      "    <location>/pdf.md</location>\n  </skill>\n</available_skills>",
  ],
  ["skills", PLAIN, "INTRO\n\nAvailable skills:\n- pdf: A & B\n  Location: /pdf.md"],
  ["skills", { requireReadTool: true }, undefined],
  [
    "project-context",
    {},
    "<project_context>\n\nProject-specific instructions and guidelines:\n\n" +
      '<project_instructions path="a&amp;b.md">\n<one>\ntwo\n</project_instructions>\n\n</project_context>',
  ],
  [
    "project-context",
    PLAIN,
    "Project context:\n\nProject-specific instructions and guidelines:\n\nPath: a&b.md\n  <one>\n  two",
  ],
  [
    "variables",
    { includeSession: false },
    '<variables>\n  <static>\n    <var name="A">1</var>\n    <var name="b">&lt;2&gt;</var>\n  </static>\n' +
      '  <turn>\n    <var name="t">1</var>\n  </turn>\n</variables>',
  ],
  ["variables", { ...PLAIN, includeStatic: false }, "Variables:\nsession:\n- s: [\n    1\n  ]\nturn:\n- t: 1"],
  ["variables", { includeStatic: false, includeSession: false, includeTurn: false }, undefined],
  ["date", {}, "Current date: 2031-03-04"],
  ["cwd", {}, "Current working directory: C:/work"],
  [
    "date-cwd",
    { includeTime: true },
    "Current date: 2031-03-04\nCurrent time: 23:06:07\nCurrent working directory: C:/work",
  ],
  ["active-model", {}, "Current model: sample/model"],
  ["append-system-prompt", {}, "{{raw}}"],
  ["pi-docs", {}, "Live docs"],
  ["pi-section", { name: "docs" }, "<docs>\nLive docs\n</docs>"],
  ["pi-section", { name: "absent" }, undefined],
])("%s with %j gives its documented text", async (name, options, text) => {
  expect(await output(name, options)).toBe(text);
});

test.each([
  ["tools", {}, "<available_tools>\n  (none)\n</available_tools>"],
  ["tools", { format: "json" }, "<available_tools>\n  (none)\n</available_tools>"],
  ["tools", PLAIN, "Available tools:\n- (none)"],
  ["tools", { ...PLAIN, onlyWithSnippets: true }, "Available tools:\n(none)"],
  ["active-model", {}, "Current model: (none)"],
  ["tool-guidelines", {}, undefined],
  ["skills", {}, undefined],
  ["project-context", {}, undefined],
])("with nothing to show, %s with %j gives %j", async (name, options, text) => {
  const nothing = { tools: [], promptGuidelines: [], sections: [], skills: [], contextFiles: [], model: undefined };
  expect(await output(name, options, nothing)).toBe(text);
});

test("a tool whose snippet is empty is still listed", async () => {
  const tools = [{ name: "ping", definition: "", snippet: "", guidelines: [] }];
  expect(await output("tools", PLAIN, { tools })).toBe("Available tools:\n- ping: No prompt snippet provided.");
});

test.each([1, 2])("schema %i sends a long context file whole", async (schemaVersion) => {
  const content = "rule ".repeat(8000);
  const contextFiles = [{ path: "AGENTS.md", content }];
  expect(await output("project-context", {}, { contextFiles }, { schemaVersion })).toContain(content);
});

test("an unregistered slot is empty, with a warning", async () => {
  expect(await compile({ items: [slot("tickets", {}, "user")] })).toMatchObject({
    messages: ["user: hello"],
    diagnostics: [{ level: "warning", code: "unknown-slot" }],
  });
});
