import { isSummary } from "../../../shared/conversation.ts";
import type { Rule, Stack } from "../../../shared/stack-schema.ts";

function enabledRules(stack: Stack, effect: Rule["effect"]): Rule[] {
  return stack.regex?.rules.filter((rule) => rule.enabled && rule.effect === effect) ?? [];
}

export function targets(rule: Rule, target: "system" | "messages"): boolean {
  return rule.stage === "history" ? target === "messages" : (rule.targets?.includes(target) ?? true);
}

export function outgoingRules(stack: Stack, stage: Rule["stage"]): Rule[] {
  return enabledRules(stack, "outgoing").filter((rule) => rule.stage === stage);
}

/** Every outgoing rule that reads messages, in the order in which they run. */
export function messageRules(stack: Stack): Rule[] {
  return [...outgoingRules(stack, "history"), ...outgoingRules(stack, "compiled")].filter((rule) =>
    targets(rule, "messages"),
  );
}

export function requestRules(stack: Stack): Rule[] {
  return messageRules(stack).filter((rule) => rule.frequency === "request");
}

/** What a summary request sends has no depth, and all of it must be covered. */
export function redactionRules(stack: Stack): Rule[] {
  return requestRules(stack).map((rule) => ({
    ...rule,
    minDepth: undefined,
    maxDepth: undefined,
    maxMessages: undefined,
  }));
}

const FINALIZED_ROLES = ["assistant", "toolResult"];

export function finalizeRules(stack: Stack): Rule[] {
  return enabledRules(stack, "finalize")
    .filter((rule) => targets(rule, "messages"))
    .map((rule) => ({ ...rule, roles: rule.roles?.filter((role) => FINALIZED_ROLES.includes(role)) ?? ["assistant"] }));
}

/** Whether a rule of this effect and frequency ever sees messages of a role. */
export function canReach({ effect, frequency }: Rule, role: string): boolean {
  if (effect === "finalize") return FINALIZED_ROLES.includes(role);
  return frequency === "request" || !(isSummary({ role }) || role === "bashExecution");
}

/** The messages that a rule runs on. Depth counts back over messages of every role. */
export function selectMessages<Message extends { role: string }>(rule: Rule, messages: Message[]): Message[] {
  const { minDepth = 0, maxDepth = Infinity, maxMessages = Infinity, roles } = rule;
  const inDepth = messages.slice(Math.max(messages.length - 1 - maxDepth, 0), Math.max(messages.length - minDepth, 0));
  return inDepth.filter(({ role }) => canReach(rule, role) && (!roles || roles.includes(role))).slice(-maxMessages);
}
