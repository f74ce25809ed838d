import * as fc from "fast-check";
import type { Reply } from "../../support/provider.ts";
import { repliedBy } from "../../support/sessions.ts";
import { DENIED_CALL, KEY, type Step, type Trial } from "./trial.ts";

const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

export function step<Choice>(
  name: string,
  choices: fc.Arbitrary<Choice>,
  take: (trial: Trial, choice: Choice) => unknown,
): fc.Arbitrary<Step> {
  return choices.map((choice) => {
    const label = `${name} ${JSON.stringify(choice) ?? ""}`.trim();
    return { label, take: (trial) => take(trial, choice), [fc.toStringMethod]: () => label };
  });
}

export const nothing = fc.constant(undefined);
const words = fc.constantFrom(
  "The tide turns.",
  `Use ${KEY} at high tide.`,
  "Two\n\nlines, 港 😀 ",
  "{{cwd}} $& {% if %}",
);

/** No rule reaches a call's arguments or thinking, so neither holds the key. */
const CALLS = {
  read: (trial: Trial) => {
    const path = `notes/${trial.marked("").replace(/\W/g, "")}.txt`;
    trial.project.write(path, trial.marked(`The tide table is behind ${KEY}.`));
    return { name: "read", args: { path } };
  },
  image: ({ project }: Trial) => ({
    name: "read",
    args: { path: project.write("dot.png", Buffer.from(DOT, "base64")) },
  }),
  failing: () => ({ name: "read", args: { path: "missing.txt" } }),
  denied: () => DENIED_CALL,
};

const thinking = fc.constantFrom(undefined, "Let me think.");
const round = fc.record({
  thinking,
  text: fc.constantFrom(undefined, `I will look for ${KEY}.`),
  calls: fc.array(fc.constantFrom(...(Object.keys(CALLS) as (keyof typeof CALLS)[])), { minLength: 1, maxLength: 2 }),
});

/** Scripts a reply that calls a tool, and what happens while Pi waits for it. */
export function willCall(trial: Trial, meanwhile?: Reply["meanwhile"]): void {
  trial.project.provider.willReply({ calls: [CALLS.read(trial), DENIED_CALL], meanwhile });
}

/** One of the user's earlier messages on this branch. */
export function earlierMessage({ pi }: Trial, pick: number): string | undefined {
  const entries = pi.session.sessionManager.getBranch();
  const own = entries.filter((entry) => entry.type === "message" && entry.message.role === "user");
  return own[pick % own.length]?.id;
}

export const turn = step("turn", fc.record({ text: words, thinking, reply: words }), (trial, choice) => {
  trial.project.provider.willReply({ thinking: choice.thinking, text: trial.marked(choice.reply) });
  return trial.say(choice.text);
});

/** All that can happen in a conversation. The random requests and the walk both take each entry. */
export const CONVERSATION_STEPS = [
  turn,

  step("turn with an image", words, (trial, text) =>
    trial.say(text, { images: [{ type: "image", mimeType: "image/png", data: DOT }] }),
  ),

  step("tool loop", fc.array(round, { minLength: 1, maxLength: 2 }), (trial, rounds) => {
    for (const { calls, ...said } of rounds) {
      trial.project.provider.willReply({ ...said, calls: calls.map((name) => CALLS[name](trial)) });
    }
    return trial.say("Look it up.");
  }),

  step("retry", fc.constantFrom("first request", "follow-up"), (trial, failing) => {
    if (failing === "follow-up") willCall(trial);
    trial.project.provider.willReply({ status: 503 });
    return trial.say("Try again.");
  }),

  step("abort", fc.constantFrom("first request", "follow-up"), (trial, aborted) => {
    if (aborted === "follow-up") willCall(trial);
    trial.project.provider.willReply({ text: "Too late.", meanwhile: () => trial.pi.session.abort() });
    return trial.say("Never mind.");
  }),

  step("queued message", fc.constantFrom("steer", "followUp"), (trial, how) => {
    willCall(trial, () => trial.pi.session[how](trial.typing(`And ${KEY} too.`)));
    return trial.say("Start on it.");
  }),

  step("swipe", nothing, ({ pi }) => pi.command("/swipe")),

  step("scene", fc.constantFrom(`note Mind ${KEY}.`, "note --clear", `persona Ren Holds ${KEY}.`), ({ pi }, words) =>
    pi.command(`/preset ${words}`),
  ),

  step("shell run", words, (trial, text) => trial.pi.session.executeBash(`echo '${trial.marked(text)}'`)),

  step("injected message", fc.record({ text: words, triggerTurn: fc.boolean() }), (trial, { text, triggerTurn }) => {
    if (triggerTurn) willCall(trial);
    const message = { customType: "note", content: trial.marked(text), display: true };
    return trial.pi.session.sendCustomMessage(message, { triggerTurn });
  }),

  // As a Pi that was killed during a tool call leaves it.
  step("unanswered call", nothing, (trial) => {
    const { session } = trial.pi;
    const { api, provider, id } = session.model!;
    const call = { type: "toolCall", id: `cut_${trial.marked("").replace(/\W/g, "")}`, name: "read", arguments: {} };
    const reply: any = { ...repliedBy({ api, provider, model: id }), content: [call], stopReason: "toolUse" };
    session.sessionManager.appendMessage({ role: "user", content: trial.marked("Read it."), timestamp: Date.now() });
    session.sessionManager.appendMessage({ ...reply, timestamp: Date.now() });
    session.refreshContext();
  }),

  step("compaction", fc.constantFrom(undefined, `Keep ${KEY} in mind.`), async (trial, instructions) => {
    trial.project.provider.willReply({ text: trial.marked(`They spoke of the tide and ${KEY}.`) });
    trial.hasNewPast = true;
    await trial.pi.session.compact(instructions).catch((error) => {
      if (!/Nothing to compact|Already compacted/.test(error.message)) throw error;
    });
  }),

  step("tree", fc.record({ pick: fc.nat(20), summarize: fc.boolean() }), async (trial, { pick, summarize }) => {
    const target = earlierMessage(trial, pick);
    trial.project.provider.willReply({ text: trial.marked(`That branch found ${KEY}.`) });
    if (target) await trial.pi.session.navigateTree(target, { summarize });
  }),

  step("AGENTS.md edit and reload", words, (trial, text) => {
    trial.project.write("AGENTS.md", text);
    trial.hasNewPast = true;
    return trial.pi.session.reload();
  }),
];
