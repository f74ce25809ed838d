import { createHash } from "node:crypto";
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

/** An outgoing history rule that names this among its roles also rewrites lorebook entries. */
export const LORE_ROLE = "lore";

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

export function takesRole(rule: Rule, role: string): boolean {
  return canReach(rule, role) && (rule.roles?.includes(role) ?? true);
}

/** The messages that a rule runs on. Depth counts back over messages of every role. */
export function selectMessages<Message extends { role: string }>(rule: Rule, messages: Message[]): Message[] {
  const { minDepth = 0, maxDepth = Infinity, maxMessages = Infinity } = rule;
  const inDepth = messages.slice(Math.max(messages.length - 1 - maxDepth, 0), Math.max(messages.length - minDepth, 0));
  return inDepth.filter(({ role }) => takesRole(rule, role)).slice(-maxMessages);
}

/** Finds the rules that run on a message. Messages with the same rules share what `describe` makes of them. */
export function reachOf<Message extends { role: string }, Reach>(
  rules: Rule[],
  messages: Message[],
  describe: (reach: Rule[]) => Reach,
): (message: Message) => Reach {
  const onMessages = rules.filter((rule) => targets(rule, "messages"));
  const windowed = onMessages.filter((rule) => (rule.minDepth ?? rule.maxDepth ?? rule.maxMessages) !== undefined);
  const windows = windowed.map((rule) => new Set(selectMessages(rule, messages)));
  const runsOn = (message: Message, rule: Rule): boolean =>
    windows[windowed.indexOf(rule)]?.has(message) ?? takesRole(rule, message.role);
  const known = new Map<string, Reach>();
  return (message) => {
    let key = message.role;
    for (const window of windows) key += Number(window.has(message));
    let reach = known.get(key);
    if (!reach) known.set(key, (reach = describe(onMessages.filter((rule) => runsOn(message, rule)))));
    return reach;
  };
}

/** A hash, since it is stored in the session and a pattern may spell out a secret. */
export function coverageKey({
  pattern,
  flags,
  stage,
  targets,
  roles,
  minDepth,
  maxDepth,
  maxMessages,
  maxChars,
  replace,
}: Rule): string {
  const keepsMatch = replace.includes("$") && replace;
  const coverage = [pattern, flags, stage, targets, roles, minDepth, maxDepth, maxMessages, maxChars, keepsMatch];
  return createHash("sha256").update(JSON.stringify(coverage)).digest("hex").slice(0, 16);
}
