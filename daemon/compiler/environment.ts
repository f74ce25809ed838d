import type { Facts } from "../../shared/facts.ts";
import type { RenderHelpers, RuntimeSnapshot } from "../../shared/module-api.ts";
import type { Stack } from "../../shared/stack-schema.ts";

export const RUNTIME_PATHS = {
  cwd: "The working directory.",
  date: "Today, as YYYY-MM-DD.",
  time: "The time, as HH:MM:SS.",
  lastUserMessage: "The user's latest message.",
  selectedTools: "The active tools, as a list.",
  selectedToolsText: "The active tools, separated by commas.",
  activeModel: "The model, as provider/id.",
  populatedAt: "The start of the turn, in ISO 8601.",
  timezone: 'Always "local".',
  tool: "tool.<name> is true while that tool is active.",
  slot: "slot.<name> is true if the stack has that slot enabled.",
};

/** The `runtime` of templates. */
export function templateRuntime(
  { stack, facts, now, lastUserMessage }: { stack: Stack; facts: Facts; now: number; lastUserMessage: string },
  helpers: RenderHelpers,
): Record<keyof typeof RUNTIME_PATHS, unknown> {
  const flags = (names: string[]): Record<string, true> => Object.fromEntries(names.map((name) => [name, true]));
  const tools = facts.tools.map((tool) => tool.name);
  const date = new Date(now);
  return {
    cwd: facts.cwd,
    date: helpers.formatDate(date),
    time: helpers.formatTime(date),
    lastUserMessage,
    selectedTools: tools,
    selectedToolsText: tools.join(", "),
    activeModel: facts.model ? `${facts.model.provider}/${facts.model.id}` : "",
    populatedAt: date.toISOString(),
    timezone: "local",
    tool: flags(tools),
    slot: flags(stack.items.flatMap((item) => (item.enabled && item.kind === "slot" && item.slot ? [item.slot] : []))),
  };
}

export function promptOptions(facts: Facts): RuntimeSnapshot["options"] {
  const { cwd, tools, promptGuidelines, appendSystemPrompt, contextFiles, skills } = facts;
  return {
    cwd,
    promptGuidelines,
    appendSystemPrompt,
    contextFiles,
    skills,
    selectedTools: tools.map((tool) => tool.name),
    toolSnippets: Object.fromEntries(tools.flatMap(({ name, snippet }) => (snippet ? [[name, snippet]] : []))),
    toolGuidelines: Object.fromEntries(tools.map(({ name, guidelines }) => [name, guidelines])),
  };
}

/** Users' code is handed the compiler's own data, which later turns use again. */
export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    for (const child of Object.values(Object.freeze(value))) deepFreeze(child);
  }
  return value;
}
