import { type HistoryMessage, textMessage } from "../../shared/conversation.ts";
import type { Facts } from "../../shared/facts.ts";
import { permits, selectTools } from "../../shared/policy.ts";
import type { Stack } from "../../shared/stack-schema.ts";

const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];
const SAMPLE_SKILL = {
  name: "sample-skill",
  description: "A sample skill.",
  filePath: "SKILL.md",
  disableModelInvocation: false,
};

export const PLACEHOLDER_MESSAGE = "(your next message)";

/** Stand-ins for what only a running Pi knows. Each says that it is one. `contextFiles` are real. */
export function sampleFacts(
  stack: Pick<Stack, "tools" | "skills">,
  cwd: string,
  contextFiles: Facts["contextFiles"] = [],
): Facts {
  const toolCatalog = [...DEFAULT_TOOLS, "grep", "find", "ls"].map((name) => ({
    name,
    description: `(sample) Pi's ${name} tool`,
    baseline: DEFAULT_TOOLS.includes(name),
  }));
  const tools = selectTools(stack.tools, toolCatalog).map((name) => ({
    name,
    definition: JSON.stringify({ name }),
    snippet: `(sample) Pi's summary of ${name}`,
    guidelines: [],
  }));
  const canReadSkills = tools.some(({ name }) => name === "read" || name === "bash");
  const instructions = contextFiles.map(
    ({ path, content }) => `\n\n<project_instructions path="${path}">\n${content}\n</project_instructions>`,
  );
  const bodies = {
    tools: tools.map(({ name, snippet }) => `- ${name}: ${snippet}`).join("\n"),
    rules: "- (sample) Pi's general rules",
    docs: "(sample) Where Pi's documentation is",
    project_context: instructions.length ? `(sample) Pi's lead-in to these files${instructions.join("")}` : "",
    skills: canReadSkills && permits(stack.skills, SAMPLE_SKILL.name) ? "(sample) The loaded skills" : "",
    model: "(sample) The model's name",
    cwd,
  };
  const sections = Object.entries(bodies)
    .filter(([, body]) => body)
    .map(([name, body]) => ({ name, text: `<${name}>\n${body}\n</${name}>` }));
  return {
    cwd,
    sessionId: "sample",
    utcOffsetMinutes: -new Date().getTimezoneOffset(),
    model: { provider: "sample", id: "model", api: "sample", contextWindow: 128_000 },
    sections: [{ name: "preamble", text: "(sample) Pi's opening words" }, ...sections],
    tools,
    toolCatalog,
    promptGuidelines: [],
    skills: [SAMPLE_SKILL],
    skillsIntro: "(sample) Pi's advice on using skills",
    contextFiles,
    appendSystemPrompt: "",
    docsPaths: [],
  };
}

export function sampleToolTraffic(result = "(sample) The contents of a file."): HistoryMessage[] {
  return [
    { key: 0, role: "assistant", parts: [{ type: "toolCall", id: "sample", name: "read", chars: 20 }] },
    { ...textMessage(0, "toolResult", result), toolCallId: "sample" },
  ];
}

export function sampleConversation(): HistoryMessage[] {
  return [
    textMessage(0, "user", "(sample) What does this project do?"),
    ...sampleToolTraffic(),
    textMessage(0, "assistant", "(sample) It turns timetables into calendar files."),
  ];
}
