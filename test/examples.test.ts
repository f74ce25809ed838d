import { describe, expect, test } from "vitest";
import { finalizeRules } from "../daemon/compiler/regex/selection.ts";
import { tryRule } from "../daemon/compiler/regex/bench.ts";
import { readExample, readExamples } from "../daemon/store/examples.ts";
import { merge } from "../shared/merge.ts";
import { compile, type Situation } from "./support/compile.ts";
import { assistant, call, result, THINKING, user } from "./support/conversation.ts";
import { ROOT, validate } from "./support/stacks.ts";

const READ_ONLY = ["read", "grep", "find", "ls"];

function run(id: string, situation?: Situation) {
  return compile(readExample(ROOT, id).document!.text, situation);
}

function finalized(id: string, text: string): string | undefined {
  return tryRule(finalizeRules(readExample(ROOT, id).require())[0]!, [{ role: "assistant", text }])[0]?.after;
}

describe.each(readExamples(ROOT))("$stem", ({ fields, parents }) => {
  const inherited = parents.map((id) => readExample(ROOT, id).fields);
  const text = JSON.stringify(
    [...inherited, { ...fields, extends: undefined }].reduce((a, b) => merge(a, b, []) as any),
  );

  test("has nothing to report", async () => {
    expect(validate(text)).toEqual([]);
    expect((await compile(text)).diagnostics).toEqual([]);
  });

  test("only adds the tool traffic on a follow-up", async () => {
    const first = await compile(text);
    const next = await compile(text, { followUp: [assistant(call("read")), result("read")] });
    expect(next.system).toBe(first.system);
    expect(next.messages).toEqual([...first.messages, "assistant: [calls read]", "toolResult: done"]);
  });
});

test("the mirror is listed first and repeats Pi's sections", async () => {
  expect(readExamples(ROOT)[0]?.stack?.id).toBe("default");
  const sections = ["preamble", "tools", "cwd", "mcp_servers"].map((name) => ({ name, text: name }));
  expect((await run("default", { facts: { sections } })).system).toBe("preamble\n\ntools\n\ncwd\n\nmcp_servers");
});

test("the reviewer can only read, and gets the request once, as its target", async () => {
  const { tools, messages } = await run("reviewer", { conversation: [user("one"), assistant("two"), user("a.ts")] });
  expect(tools).toEqual(READ_ONLY);
  expect(messages.slice(1)).toEqual(["user: one", "assistant: two", "user: <review_target>\na.ts\n</review_target>"]);
});

test("the Dungeon Master plays its character and tidies the table talk", async () => {
  const conversation = [user("I knock. (OOC: back soon)"), assistant("Silence."), user("Player: I push, 1d20+2")];
  const { system, messages, tools, variables } = await run("dm-writer", { conversation });
  expect(system).toMatch(/^You are Maren, .* Traveller is the only player\.\n/);
  expect(tools).toEqual([]);
  expect(messages[1]).toBe("user: I knock.");
  expect(messages[3]).toContain("Traveller acts now:\nI push, [roll 1d20+2]\n");
  expect(variables).toEqual({ scene: "the ferry landing, at dusk" });
  expect(finalized("dm-writer", "It holds. [secret roll: 4]")).toBe("It holds.");
});

test("the Dungeon Master keeps a scene that is already set", async () => {
  const { messages } = await run("dm-writer", { variables: { scene: "the crypt" } });
  expect(messages[0]).toContain("- scene: the crypt");
});

test("the translator has no tools and marks the text to translate", async () => {
  const { system, messages, tools } = await run("translator");
  expect(system).toMatch(/^Translate into Simplified Chinese, [^\n]*$/);
  expect(tools).toEqual([]);
  expect(messages).toEqual(["user: <source_text>\nhello\n</source_text>"]);
});

test("the scout can only read, and forgets what is old", async () => {
  const { tools, messages } = await run("scout", { conversation: [user("x".repeat(60_000)), user("where?")] });
  expect(tools).toEqual(READ_ONLY);
  expect(messages).toEqual(["user: where?"]);
});

test("the patcher drops earlier thinking and puts the project's rules beside the request", async () => {
  const { tools, messages } = await run("patcher", {
    conversation: [user("one"), assistant(THINKING), user("fix")],
    facts: { contextFiles: [{ path: "AGENTS.md", content: "Use tabs." }] },
  });
  expect(tools).toEqual(["read", "bash", "edit"]);
  expect(messages).toEqual(["user: one", expect.stringMatching(/^user: <project_context>.*Use tabs.*>\n\nfix$/s)]);
});

test("the payload lab shows runtime values and masks addresses", async () => {
  const { system, messages } = await run("payload-lab", { conversation: [user("Ask kim@example.org.")] });
  expect(system).toMatch(/^BASE\n\nCurrent model: sample\/model\n\nCurrent date: 2031-03-04\n.*baseline/s);
  expect(messages).toEqual(["user: Ask [email]."]);
});

test("the Pi expert can only read, and is told where the documentation is", async () => {
  const { system, tools } = await run("pi-expert", { facts: { docsPaths: ["/pi/docs"] } });
  expect(tools).toEqual(READ_ONLY);
  expect(system).toContain("- /pi/docs");
});
