import type { Requirements } from "../../shared/pi-protocol.ts";
import { staticValues } from "../../shared/render-context.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { dialectOf, homeOf, PORTABLE_DIALECT } from "./dialects/index.ts";
import { firstWordsOf, greetingItems } from "./greeting.ts";
import { fileRules } from "./regex/markers.ts";
import { coverageKey, finalizeRules, messageRules, requestRules } from "./regex/selection.ts";

/** A macro of a block or of a rule can print the stack's values too. */
function readsReplies(stack: Stack): boolean {
  const values = JSON.stringify(staticValues(stack));
  const blocks = stack.items.filter(({ enabled }) => enabled);
  const rules = stack.regex?.rules.filter(({ enabled, macros }) => enabled && macros) ?? [];
  return (
    dialectOf(stack).readsReply(values) ||
    blocks.some((item) => dialectOf(homeOf(stack, item)).readsReply(item.content ?? "")) ||
    rules.some((rule) => PORTABLE_DIALECT.readsReply(values + JSON.stringify(rule)))
  );
}

const known = new WeakMap<Stack, Requirements>();

/** All that a Pi must send, enforce and ask about for this stack. */
export function requirementsOf(stack: Stack): Requirements {
  const requirements = known.get(stack) ?? {
    tools: stack.tools,
    skills: stack.skills,
    secrets: stack.secrets,
    model: stack.model,
    thinkingLevel: stack.thinkingLevel,
    summaryInstructions: stack.compaction?.instructions?.trim() || undefined,
    showsCustomMessages: stack.defaults?.syntheticMessagesVisible ?? false,
    needsText: messageRules(stack).length > 0 || readsReplies(stack) || Boolean(stack.$lorebooks?.length),
    requestRules: requestRules(stack).map((rule) => ({ id: rule.id, key: coverageKey(rule) })),
    finalizedRoles: finalizeRules(stack).flatMap((rule) => rule.roles ?? []),
    guardsFiles: fileRules(stack).length > 0,
    greetings: greetingItems(stack).map((item) => firstWordsOf(stack, item)),
    expandsTyped: dialectOf(stack).expandsTyped,
  };
  known.set(stack, requirements);
  return requirements;
}
