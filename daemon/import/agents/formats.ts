import type { Policy } from "../../../shared/policy.ts";
import { entriesOf, type Fields } from "./front-matter.ts";
import { claudePolicy, copilotPolicy, type Note, openCodePolicy, PI_TOOLS, piPolicy } from "./tools.ts";

interface Format {
  title: string;
  /** The keys that carry over. */
  keys: string[];
}

/** Each file becomes a stack. */
export interface AgentFormat extends Format {
  policy?: (fields: Fields, note: Note) => Policy | undefined;
  /** The sections of Pi's prompt that the body stands in for. With none, it is appended. */
  replaces?: (fields: Fields) => string[];
}

/** Each file becomes a block. */
export interface RuleFormat extends Format {
  /** No globs means a rule that is asked for by hand. */
  globs: (fields: Fields) => string[];
}

const EVERYTHING = ["**"];
const PIS_OWN_VOICE = ["preamble", "rules", "docs"];

export const FORMATS = {
  claudeAgent: {
    title: "Claude Code agent",
    keys: ["tools", "disallowedTools", "model", "effort"],
    policy: claudePolicy,
    replaces: () => PIS_OWN_VOICE,
  },
  outputStyle: {
    title: "Claude Code output style",
    keys: ["keep-coding-instructions"],
    replaces: (fields) => (fields["keep-coding-instructions"] === true ? [] : ["preamble", "rules"]),
  },
  openCodeAgent: {
    title: "OpenCode agent",
    keys: ["tools", "permission", "model", "variant", "reasoningEffort", "temperature", "top_p", "prompt"],
    policy: openCodePolicy,
    replaces: () => PIS_OWN_VOICE,
  },
  copilotAgent: { title: "Copilot agent", keys: ["tools", "model"], policy: copilotPolicy },
  piAgent: { title: "Pi agent", keys: ["tools", "model"], policy: piPolicy },
  piPreset: {
    title: "Pi preset",
    keys: ["tools", "provider", "model", "thinkingLevel", "instructions"],
    policy: piPolicy,
  },
  cursorRule: {
    title: "Cursor rule",
    keys: ["globs", "alwaysApply"],
    // For Cursor, a glob without a folder matches in every folder.
    globs: ({ globs, alwaysApply }) =>
      String(alwaysApply) === "true"
        ? EVERYTHING
        : entriesOf(globs).map((glob) => glob.replace(/^(!?)([^/]+)$/, "$1**/$2")),
  },
  claudeRule: {
    title: "Claude Code rule",
    keys: ["paths"],
    globs: ({ paths }) => (entriesOf(paths).length ? entriesOf(paths) : EVERYTHING),
  },
  copilotInstructions: { title: "Copilot instructions", keys: ["applyTo"], globs: ({ applyTo }) => entriesOf(applyTo) },
  plainRules: { title: "Instructions", keys: [], globs: () => EVERYTHING },
} satisfies Record<string, AgentFormat | RuleFormat>;

type Name = keyof typeof FORMATS;

const BY_PATH: [RegExp, Name | undefined][] = [
  [/(?:\.cursorrules|\/copilot-instructions\.md)$/, "plainRules"],
  [/\.mdc$/, "cursorRule"],
  [/\.instructions\.md$/, "copilotInstructions"],
  [/\.(?:agent|chatmode)\.md$/, "copilotAgent"],
  [
    /\/(?:skill|readme)\.md$|\.prompt\.md$|\/\.(?:claude|opencode|pi|cursor)\/(?:skills?|commands?|prompts)\//,
    undefined,
  ],
  [/\/\.cursor\/rules\//, "cursorRule"],
  [/\/\.claude\/rules\//, "claudeRule"],
  [/\/\.claude\/agents\//, "claudeAgent"],
  [/\/output-styles\//, "outputStyle"],
  [/\/\.?opencode\/(?:agent|mode)s?\//, "openCodeAgent"],
  [/\/\.github\/agents\//, "copilotAgent"],
  [/\/\.pi\/(?:agent\/)?agents\//, "piAgent"],
];

const BY_KEY: [string[], Name][] = [
  [["globs", "alwaysApply"], "cursorRule"],
  [["applyTo"], "copilotInstructions"],
  [["paths"], "claudeRule"],
  [["keep-coding-instructions"], "outputStyle"],
  [["disallowedTools", "permissionMode"], "claudeAgent"],
  [["permission", "mode", "temperature", "top_p"], "openCodeAgent"],
];

/** By the file's name and folder, and else by its keys, for a file that has left its folder. */
export function formatOf(path: string, fields: Fields): AgentFormat | RuleFormat | undefined {
  const placed = BY_PATH.find(([pattern]) => pattern.test(`/${path.toLowerCase()}`));
  if (placed) return placed[1] && FORMATS[placed[1]];
  const [, keyed] = BY_KEY.find(([keys]) => keys.some((key) => key in fields)) ?? [];
  if (keyed) return FORMATS[keyed];
  const { tools, name, description } = fields;
  if (tools && typeof tools === "object" && !Array.isArray(tools)) return FORMATS.openCodeAgent;
  if (tools === undefined && !(name && description)) return undefined;
  return entriesOf(tools).some((tool) => PI_TOOLS.includes(tool)) ? FORMATS.piAgent : FORMATS.claudeAgent;
}
