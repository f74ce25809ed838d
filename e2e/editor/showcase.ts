import type { Pi } from "../support/pi.ts";
import type { Project } from "../support/project.ts";
import { block, example, history } from "../support/stacks.ts";

function section(id: string, name: string) {
  return { kind: "slot", id, role: "system", slot: "pi-section", options: { name } };
}

const REVIEWER = {
  schemaVersion: 2,
  id: "code-review",
  name: "Code review",
  description: "Reads a change and reports what would break.",
  context: { followUps: "keep-layout" },
  parameters: { team: "Payments", focus: "rounding, retries and time zones" },
  tools: { allow: ["read", "grep", "find", "ls"] },
  regex: {
    rules: [
      {
        id: "card-numbers",
        name: "Card numbers",
        stage: "compiled",
        pattern: "\\d{16}",
        flags: "g",
        replace: "[card]",
      },
      { id: "blank-lines", name: "Blank lines", stage: "history", pattern: "\\n{3,}", flags: "g", replace: "\n\n" },
    ],
  },
  items: [
    {
      ...block(
        "role",
        [
          "You review changes for the {{ parameters.team }} team.",
          "",
          "Look hardest at {{ parameters.focus }}. For each finding, give the file, the line and an input that fails.",
          "",
          "{% if runtime.tool.grep %}Search for a function's callers before you judge it.{% endif %}",
        ].join("\n"),
      ),
      name: "Reviewer",
    },
    { ...block("style", "Be brief. Put the worst finding first."), name: "House style" },
    { ...block("teach", "Explain each finding as to a new colleague."), name: "Teaching tone", enabled: false },
    { ...section("rules", "rules"), name: "Pi's rules", enabled: false },
    { kind: "slot", id: "date", name: "Date", role: "system", slot: "date" },
    { ...history({ includeLastUserMessage: false }), name: "Conversation" },
    {
      ...block("task", "<task>{{ runtime.lastUserMessage }}</task>\nReport only. Change no file.", "user"),
      name: "Task",
    },
  ],
};

export const PRESET = {
  temperature: 0.9,
  proxy_password: "hunter2-never-shown",
  prompts: [
    { identifier: "main", name: "Narrator", role: "system", content: "You are {{char}}, who guides {{user}}." },
    { identifier: "chatHistory", name: "Chat history", marker: true },
    { identifier: "terse", name: "Terse", role: "system", system_prompt: false, content: "Answer in one line." },
  ],
  prompt_order: [
    { character_id: 100000, order: ["main", "chatHistory", "terse"].map(enabled) },
    { character_id: 100001, order: ["main", "chatHistory"].map(enabled) },
  ],
};

function enabled(identifier: string) {
  return { identifier, enabled: true };
}

/** A project that looks lived in: a few stacks, and a Pi that has had a turn under one of them. */
export async function showcase(project: Project): Promise<Pi> {
  for (const stack of [REVIEWER, example("default"), example("read-only-scout")]) project.writeStack(stack);
  project.writeStack(example("translator"), "global");
  project.write("refund.ts", "export const refund = (cents: number) => Math.round(cents / 3) * 3;\n");
  project.provider.willReply(
    { call: { name: "read", args: { path: "refund.ts" } } },
    { text: "refund.ts:1 loses a cent: refund(100) gives 99." },
  );
  const pi = project.startPi({
    args: ["--approve", "--name", "refunds", "--stack", REVIEWER.id],
    model: { contextWindow: 32_000 },
  });
  await pi.turn("Review refund.ts. It failed for card 4000123412341234.");
  return pi;
}
