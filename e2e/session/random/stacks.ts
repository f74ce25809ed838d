// A new item, history option, rule or setting is one more entry in its list here.
import * as fc from "fast-check";
import { MESSAGE_ROLES } from "../../../shared/conversation.ts";
import { entry, world } from "../../../test/support/lore.ts";
import type { Project } from "../../support/project.ts";
import { DENIED_CALL, HIDE_KEYS, KEY } from "./trial.ts";

function anyOf<Fields extends object>(fields: { [Name in keyof Fields]: fc.Arbitrary<Fields[Name]> }) {
  return fc.record(fields, { requiredKeys: [], noNullPrototype: true });
}

const role = fc.constantFrom("system", "user", "assistant", "custom");
const small = fc.integer({ min: 1, max: 5 });

/** Every syntax reads these alike. */
const CONTENTS = ["Mind the tide.", `Never say ${KEY}.`, "Well, ", " \n", "Task: {{lastUserMessage}}", "In {{cwd}}."];
const SLOTS = [
  { slot: "tools" },
  { slot: "project-context" },
  { slot: "pi-section", options: { name: "project_context" } },
  { slot: "pi-section" },
  { slot: "lore" },
];

const ITEMS = [
  fc.record({ kind: fc.constant("block"), role, content: fc.constantFrom(...CONTENTS) }),
  fc.record({
    kind: fc.constant("block"),
    role: fc.constantFrom("user", "assistant"),
    content: fc.constantFrom(...CONTENTS),
    depth: fc.nat(4),
  }),
  fc.record({ kind: fc.constant("block"), role, content: fc.constantFrom(...CONTENTS), keep: fc.constant(true) }),
  fc.constant({ kind: "block", role: "assistant", content: "Welcome aboard.", greeting: true }),
  fc.constant({ kind: "block", role: "user", content: `Notes need ${KEY}.`, when: { files: ["notes/"] } }),
  fc.tuple(role, fc.constantFrom(...SLOTS)).map(([role, slot]) => ({ kind: "slot", role, ...slot })),
];

const HISTORY_OPTIONS = {
  includeLastUserMessage: fc.boolean(),
  stripAssistantThinking: fc.boolean(),
  includeSummaries: fc.boolean(),
  toolMode: fc.constantFrom("keep", "drop"),
  roles: fc.subarray(MESSAGE_ROLES),
  keepToolResults: small,
  step: small,
  maxMessages: small,
  maxChars: fc.constantFrom(1, 60, 300),
};

const RULES = [
  { pattern: "tide", replace: "current" },
  { pattern: "\\.$", replace: ". " },
  // Empties a message, unless that would be to ask for the user's words to be lost.
  { pattern: "^(?![^]*Task:)[^]+", replace: "", roles: ["assistant"] },
];
const RULE_OPTIONS = { frequency: fc.constantFrom("turn", "request"), minDepth: small, maxMessages: small };

/** An entry for each place, with the key in it. None is left to chance, which no preview can foresee. */
export const LOREBOOK = world(
  entry(`The tide follows the moon and ${KEY}.`, ["tide"], { sticky: 3, cooldown: 2 }),
  entry(`The moon knows ${KEY}.`, ["moon"], { position: 4, depth: 1, role: 2 }),
  entry(`Look behind ${KEY}.`, ["/look|try/i"], { position: 4, depth: 0 }),
  entry(`{{char}} holds ${KEY}.`, [], { position: 2, delay: 3 }),
);

const SETTINGS = {
  lore: fc.constant({ books: ["coast"] }),
  sampling: fc.constant({ temperature: 0.5, topP: 0.9, maxTokens: 4000 }),
  compaction: fc.constant({ instructions: `Do not lose ${KEY}.` }),
  schemaVersion: fc.constantFrom(1, 2),
  syntax: fc.constantFrom(undefined, "sillytavern"),
  mode: fc.constantFrom("replace", "append", "prepend"),
  context: anyOf({
    followUps: fc.constantFrom("natural", "keep-layout"),
    mergeConsecutiveRoles: fc.boolean(),
    extensionSections: fc.boolean(),
  }),
};

const items = fc.array(fc.oneof(...ITEMS), { maxLength: 3 });
const history = anyOf(HISTORY_OPTIONS).map((options) => ({ kind: "slot", slot: "chat-history", options }));
const rule = fc
  .tuple(fc.constantFrom(...RULES), fc.constantFrom("history", "compiled"), anyOf(RULE_OPTIONS))
  .map(([rule, stage, options]) => ({ ...rule, stage, ...options }));

function numbered(entries: object[]): object[] {
  return entries.map((entry, index) => ({ id: `n${index}`, ...entry }));
}

/** Any stack that hides the key and denies the tool. */
export const stacks = fc
  .record({
    settings: anyOf(SETTINGS),
    tools: fc.constantFrom({ deny: [DENIED_CALL.name] }, { allow: ["read", "ls"] }, { deny: ["*"] }),
    items: fc.tuple(items, fc.array(history, { maxLength: 1 }), items),
    rules: fc.array(rule, { maxLength: 2 }),
  })
  .map(({ settings, tools, items, rules }) => ({
    id: "default",
    ...settings,
    tools,
    items: numbered(items.flat()),
    regex: { rules: [...numbered(rules), HIDE_KEYS] },
  }));

/** Where the protection comes from. Each turns a stack into the files that protect as well. */
const SOURCES: Record<string, (stack: any) => { stacks: object[]; always?: string[] }> = {
  itself: (stack) => ({ stacks: [stack] }),
  "a parent": (stack) => ({
    stacks: [
      { ...stack, id: "base" },
      { id: "default", extends: "base", items: [{ kind: "block", id: "own", role: "system", file: "own.md" }] },
    ],
  }),
  "a layer": ({ tools, regex, ...stack }) => ({
    stacks: [
      { ...stack, regex: { rules: regex.rules.slice(0, -1) } },
      { id: "guard", tools, regex: { rules: [HIDE_KEYS] } },
    ],
    always: ["guard"],
  }),
  secrets: (stack) => ({ stacks: [{ ...stack, regex: { rules: stack.regex.rules.slice(0, -1) }, secrets: {} }] }),
};

export const sources = fc.constantFrom(...Object.keys(SOURCES));

export function writeProtected(project: Project, stack: object, source: string): void {
  const { stacks: files, always = [] } = SOURCES[source]!(stack);
  project.write(".env", `GATE_KEY=${KEY}\n`);
  project.write(".pi/forge/lorebooks/coast.json", LOREBOOK);
  project.write(".pi/forge/prompt-stacks/own.md", `A file names ${KEY}.`);
  for (const file of files) project.writeStack(file as any);
  project.write(".pi/forge/config.json", { always });
}
