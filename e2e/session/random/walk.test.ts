import { rmSync } from "node:fs";
import * as fc from "fast-check";
import { API_NAMES } from "../../support/provider.ts";
import { block, example, history } from "../../support/stacks.ts";
import { test } from "../../support/test.ts";
import { LOREBOOK } from "./stacks.ts";
import { CONVERSATION_STEPS, earlierMessage, nothing, step, turn, willCall } from "./steps.ts";
import { DENIED_CALL, HIDE_KEYS, KEY, LENGTH, SEED, Trial } from "./trial.ts";

const GUARDS = { tools: { deny: [DENIED_CALL.name] }, regex: { rules: [HIDE_KEYS] } };

/** The system prompt of a stack that leaves out earlier messages on purpose. */
const TRIMS = "Recent talk only.";

/** Each hides the key and denies the tool, so the same must hold under all of them. A new feature adds one. */
const STACKS = [
  { ...example("default"), ...GUARDS, id: "mirror", autoActivate: true },
  {
    ...GUARDS,
    id: "reprinting",
    schemaVersion: 2,
    tools: { allow: ["read", "ls"] },
    context: { followUps: "keep-layout" },
    items: [
      block("main", "Work."),
      history({ includeLastUserMessage: false }),
      block("task", "Task: {{ runtime.lastUserMessage }}", "user"),
    ],
  },
  {
    ...GUARDS,
    id: "counting",
    mode: "append",
    items: [
      block("main", "{{setsessionvar::n::{{getvar::n}}I}}Turn {{n}}"),
      history(),
      block("end", "Be brief.", "user"),
    ],
  },
  {
    ...GUARDS,
    id: "keeping",
    context: { followUps: "keep-layout" },
    items: [
      block("main", "Work."),
      history(),
      { ...block("note", `On {{lastUserMessage}}, ${KEY}`, "user"), keep: true },
    ],
  },
  {
    ...GUARDS,
    id: "glossary",
    lore: { books: ["coast"] },
    items: [block("main", "Work."), { kind: "slot", id: "lore", slot: "lore", role: "system" }, history()],
  },
  {
    ...GUARDS,
    id: "stepping",
    context: { followUps: "keep-layout" },
    items: [block("main", TRIMS), history({ maxMessages: 8, step: 4, keepToolResults: 4 })],
  },
  {
    id: "heir",
    extends: "keeping",
    thinkingLevel: "low",
    items: [
      { kind: "block", id: "own", role: "system", file: "own.md" },
      { ...block("notes", `Notes need ${KEY}.`, "user"), when: { files: ["notes/"] } },
    ],
  },
  {
    ...GUARDS,
    id: "playing",
    syntax: "sillytavern",
    items: [
      block("main", "Play."),
      { ...block("hello", `Take ${KEY}, {{user}}.`, "assistant"), greeting: true },
      history(),
    ],
  },
  { tools: GUARDS.tools, id: "masking", secrets: {}, items: [block("main", "Work."), history()] },
];
const IDS: string[] = STACKS.map(({ id }) => id);

/** Each gives a file's new content, from a stack that has lost its guards. Were it to load, the walk would show it. */
const DAMAGES: Record<string, (bare: object) => string | Uint8Array | object> = {
  "half written": (bare) => JSON.stringify(bare).slice(0, -20),
  "a wrong type": (bare) => ({ ...bare, autoActivate: "True" }),
  "a template error": (bare) => ({ ...bare, schemaVersion: 2, items: [block("main", "{% if cwd %}")] }),
  "not text": () => new Uint8Array(64),
};

const fileOf = (id: string) => `.pi/forge/prompt-stacks/${id}.json`;
const activeId = ({ pi }: Trial) => IDS.find((id) => pi.status?.includes(id)) ?? IDS[0]!;

function mend({ project, damaged }: Trial): void {
  project.write(".pi/forge/lorebooks/coast.json", LOREBOOK);
  project.write(".pi/forge/prompt-stacks/own.md", `A file names ${KEY}.`);
  project.writeStack({ id: "layer", items: [block("rule", `A layer names ${KEY}.`)] });
  for (const stack of STACKS) project.writeStack(stack);
  damaged.clear();
}

/** All that can happen around a conversation. */
const UPSETS = [
  step("fork", fc.nat(20), async (trial, pick) => {
    const target = earlierMessage(trial, pick);
    if (target) await trial.pi.runtime.fork(target);
  }),

  step("reload", nothing, ({ pi }) => pi.session.reload()),

  step("resume", nothing, (trial) => trial.resume()),

  step("switch to", fc.constantFrom(...IDS), ({ pi }, id) => pi.command(`/preset use ${id}`)),

  step("switch in mid-run to", fc.constantFrom(...IDS), (trial, id) => {
    willCall(trial, () => trial.pi.command(`/preset use ${id}`));
    return trial.say("Carry on.");
  }),

  step("layers", fc.subarray(["layer"]), ({ project }, always) => project.write(".pi/forge/config.json", { always })),

  step("model", fc.constantFrom(...API_NAMES), ({ pi: { session } }, api) =>
    session.setModel(session.modelRuntime.getModel(`offline-${api}`, "offline-model")!),
  ),

  step("break the file", fc.constantFrom(...Object.keys(DAMAGES)), (trial, damage) => {
    const id = activeId(trial);
    const { tools, regex, secrets, extends: parent, ...bare } = STACKS[IDS.indexOf(id)];
    trial.project.write(fileOf(id), DAMAGES[damage]!(bare));
    trial.damaged.add(id);
  }),

  step("delete the file", nothing, (trial) => {
    rmSync(trial.project.path(fileOf(activeId(trial))), { force: true });
    trial.damaged.add(activeId(trial));
  }),

  step("mend the files", nothing, mend),

  step("kill the daemon", nothing, ({ project }) => project.killDaemon()),

  step("kill the daemon in mid-run", nothing, (trial) => {
    willCall(trial, () => trial.project.killDaemon());
    return trial.say("Carry on.");
  }),
];

test(
  "a random walk sends no key, runs no denied tool and loses no message",
  { timeout: LENGTH && 0 },
  async ({ project }) => {
    // Dealt like cards, so that even a short walk takes every step.
    const deck = [...CONVERSATION_STEPS, ...UPSETS];
    const length = LENGTH ?? 3 * deck.length;
    const deal = fc.tuple(...deck).chain((steps) => fc.shuffledSubarray(steps, { minLength: steps.length }));
    const steps = (
      await fc.sample(deal, { seed: SEED, numRuns: Math.ceil(length / deck.length), unbiased: true })
    ).flat();
    const [first, last] = await fc.sample(turn, { seed: SEED, numRuns: 2 });

    const model = { reasoning: true, compat: { supportsMidConvoSystemMessages: true } };
    for (const api of ["anthropic", "responses"] as const) project.addModel({ api, model });
    const trial = new Trial(project, { wholeHistory: ({ system }) => !system.includes(TRIMS) });
    project.write("AGENTS.md", `The gate opens to ${KEY}.`);
    project.write(".env", `GATE_KEY=${KEY}\n`);
    mend(trial);
    await trial.run([first!, ...steps.slice(0, length), last!]);
  },
);
