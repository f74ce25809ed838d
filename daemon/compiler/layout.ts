import type { HistoryMessage } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Facts } from "../../shared/facts.ts";
import type { Plan, RenderedTurn } from "../../shared/plan.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { viewsOf } from "./history.ts";
import { arrangeMessages } from "./messages.ts";
import { type AuthoredMessage, mergeNeighbours, type PlacedMessage } from "./placed.ts";
import { withExpandedRules } from "./dialects/sillytavern/rule-macros.ts";
import { RuleRunner } from "./regex/runner.ts";
import { outgoingRules, requestRules } from "./regex/selection.ts";
import { buildSystemPrompt, piSystemPrompt } from "./system-prompt.ts";
import { dialectOf } from "./dialects/index.ts";

export interface RequestInput {
  stack: Stack;
  turn: RenderedTurn;
  facts: Facts;
  conversation: HistoryMessage[];
  /** The messages from here on are the turn's tool traffic. */
  turnEnd: number;
}

/** Plans one request of a turn. It runs no macro, so the same input always gives the same plan. */
export function layOut({ stack: authored, turn, facts, conversation, turnEnd }: RequestInput): {
  plan: Plan;
  findings: Finding[];
} {
  const runner = new RuleRunner();
  const dialect = dialectOf(authored);
  const rendered = new Map(turn.items.map((output) => [output.itemId, output]));
  const stack = { ...withExpandedRules(authored, turn), items: dialect.beforeLayout(authored.items, rendered) };
  const keepsLayout = turnEnd >= conversation.length || stack.context?.followUps === "keep-layout";

  const system = { pieces: buildSystemPrompt(stack, facts, rendered) };
  const { messages, findings } = keepsLayout
    ? arrangeMessages(stack, facts, rendered, conversation.slice(0, turnEnd), runner)
    : { messages: [], findings: [] };
  runner.run(outgoingRules(stack, "compiled"), { system, messages });

  const natural = viewsOf(conversation, { from: keepsLayout ? turnEnd : 0 });
  runner.run(requestRules(stack), { messages: natural });

  const squashed = dialect.afterLayout(messages);
  const merged = stack.context?.mergeConsecutiveRoles
    ? mergeNeighbours(squashed, stack.context.mergeSeparator ?? "\n\n", sharesRole)
    : squashed;
  const plan = { system: system.pieces, entries: toEntries(merged.concat(natural)), ruleCounts: runner.counts() };
  return { plan, findings: [...turn.findings, ...findings] };
}

/** The request that Pi makes with no stack. */
export function untouchedPlan(facts: Facts, conversation: HistoryMessage[]): Plan {
  return { system: piSystemPrompt(facts), entries: toEntries(viewsOf(conversation)), ruleCounts: [] };
}

function sharesRole(last: AuthoredMessage, next: AuthoredMessage): boolean {
  return last.role === next.role && last.role !== "custom" && last.stretch === next.stretch;
}

function toEntries(messages: PlacedMessage[]): Plan["entries"] {
  const entries: Plan["entries"] = [];
  for (const message of messages) {
    if ("pieces" in message) {
      entries.push({ kind: "message", role: message.role, pieces: message.pieces, imagesFrom: message.imagesFrom });
      continue;
    }
    const { index, itemId, parts, rules, original } = message;
    let range = entries.at(-1);
    if (range?.kind !== "range" || range.to !== index || range.itemId !== itemId) {
      entries.push((range = { kind: "range", from: index, to: index, itemId, patches: [] }));
    }
    range.to++;
    if (parts !== original.parts) range.patches.push({ index, parts, rules });
  }
  return entries;
}
