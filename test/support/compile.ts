import { layOut } from "../../daemon/compiler/layout.ts";
import { describe, requestView } from "../../daemon/compiler/describe.ts";
import { createRegistry } from "../../daemon/compiler/registry.ts";
import type { Registry } from "../../daemon/compiler/turn-state.ts";
import { renderTurn } from "../../daemon/compiler/render.ts";
import { sampleFacts } from "../../daemon/compiler/samples.ts";
import { type HistoryMessage, placeOfNewTurn, type TurnPlace } from "../../shared/conversation.ts";
import type { Facts } from "../../shared/facts.ts";
import type { LoreMemory } from "../../shared/lore.ts";
import type { Lorebook } from "../../shared/lorebook.ts";
import type { PreviewMessage } from "../../shared/preview.ts";
import { user } from "./conversation.ts";
import { block, load } from "./stacks.ts";

export interface Situation {
  conversation?: HistoryMessage[];
  /** Tool traffic since the turn's first request. */
  followUp?: HistoryMessage[];
  place?: Partial<TurnPlace>;
  facts?: Partial<Facts>;
  variables?: Record<string, unknown>;
  registry?: Registry;
  random?: () => number;
  /** What the store would read for the stack. */
  lorebooks?: Lorebook[];
  lore?: LoreMemory;
  generation?: "swipe";
}

const NOW = Date.UTC(2031, 2, 4, 23, 6, 7);

function line({ role, text, toolCalls, images }: PreviewMessage): string {
  const parts = [text, ...toolCalls.map((name) => `[calls ${name}]`), "[image]".repeat(images)];
  return `${role}: ${parts.filter(Boolean).join(" ")}`;
}

/** Stack in, plan out. `messages` has one `role: text` for each message that is sent. */
export async function compile(source: string | object, situation: Situation = {}) {
  const { conversation = [user("hello")], followUp = [], registry = createRegistry() } = situation;
  const version = load(source);
  const stack = { ...version.require(), $lorebooks: situation.lorebooks };
  const facts: Facts = {
    ...sampleFacts(stack, "/project"),
    utcOffsetMinutes: 0,
    sections: [{ name: "preamble", text: "BASE" }],
    ...situation.facts,
  };
  const place = { ...placeOfNewTurn(conversation), ...situation.place };
  const { turn, variables, timers } = await renderTurn(
    {
      stack,
      facts,
      registry,
      conversation,
      sessionVariables: situation.variables ?? {},
      lore: situation.lore,
      generation: situation.generation,
      now: NOW,
      random: situation.random ?? (() => 0),
    },
    place,
  );
  const whole = [...conversation, ...followUp];
  const { plan, findings } = layOut({ stack, facts, turn, conversation: whole, place });
  const view = requestView(describe(plan));
  return { ...view, messages: view.messages.map(line), plan, variables, timers, diagnostics: version.locate(findings) };
}

/** What one block prints, untrimmed, and what rendering it reported. */
export async function render(content: string, stack: object = {}, situation: Situation = {}) {
  const compiled = await compile({ items: [block("main", content, "custom")], ...stack }, situation);
  const entry = compiled.plan.entries.find((candidate) => candidate.kind === "message");
  return { ...compiled, text: entry?.pieces.map((piece) => piece.text).join("") ?? "" };
}
