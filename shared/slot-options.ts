import { MESSAGE_ROLES } from "./conversation.ts";
import type { SlotOption } from "./module-api.ts";

function toggle(initial: boolean, description: string): SlotOption {
  return { type: "boolean", default: initial, description };
}

function limit(description: string): SlotOption {
  return { type: "number", integer: true, min: 1, description };
}

const format: SlotOption = {
  type: "enum",
  values: ["xml", "plain"],
  default: "xml",
  description: "XML wrappers, or compact lines.",
};
const includeTime = toggle(false, "Add the time of day.");

/** The options of the built-in slots. Loading, the JSON Schema and the editor's forms all read them here. */
export const SLOT_OPTIONS = {
  "chat-history": {
    includeLastUserMessage: toggle(true, "Turn off when a later block prints the user's last message."),
    stripAssistantThinking: toggle(false, "Leave out earlier thinking."),
    includeSummaries: toggle(true, "Keep compaction and branch summaries."),
    toolMode: {
      type: "enum",
      values: ["keep", "drop"],
      default: "keep",
      description: "Earlier tool calls and results.",
    },
    roles: { type: "stringArray", values: MESSAGE_ROLES, description: "Only these roles. Empty means all." },
    maxMessages: limit("Keep at most this many of the newest messages."),
    maxChars: limit("Keep the newest whole messages that fit in this many characters."),
    keepToolResults: limit("Replace all but this many of the newest tool results with a one-line note."),
    step: limit("Move the limits above by this many at once, so that the prompt cache breaks rarely."),
  },
  "pi-section": {
    name: { type: "string", description: "One of Pi's sections. Empty means those that other extensions added." },
  },
  tools: { format, onlyWithSnippets: toggle(false, "Hide tools that have no prompt snippet.") },
  "tool-guidelines": {
    format,
    heading: { type: "string", default: "Tool guidelines:", description: "The plain format's first line." },
    includePiDefaultGuidelines: toggle(false, "Add Pi's general rules."),
    piStyle: toggle(false, "Punctuate the shell hint as Pi does."),
  },
  skills: { format, requireReadTool: toggle(false, "List no skills unless the read tool is active.") },
  "project-context": { format },
  variables: {
    format,
    includeStatic: toggle(true, "The stack's own values."),
    includeSession: toggle(true, "Session variables."),
    includeTurn: toggle(true, "Turn variables."),
  },
  lore: {
    position: {
      type: "enum",
      values: ["all", "before", "after", "before-examples", "after-examples", "outlet"],
      default: "all",
      description: "Whose entries it prints. Those with a depth or at the author's note place themselves.",
    },
    outlet: { type: "string", description: "The outlet's name, for that position." },
    wrapper: { type: "string", description: "Text around the entries, with {0} in their place." },
  },
  date: { includeTime },
  cwd: {},
  "date-cwd": { includeTime },
  "active-model": {},
  "append-system-prompt": {},
  "pi-docs": {},
} satisfies Record<string, Record<string, SlotOption>>;

export type BuiltInSlot = keyof typeof SLOT_OPTIONS;

export function isBuiltInSlot(name: string): name is BuiltInSlot {
  return Object.hasOwn(SLOT_OPTIONS, name);
}
