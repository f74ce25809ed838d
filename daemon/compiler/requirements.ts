import type { Requirements } from "../../shared/pi-protocol.ts";
import { staticValues } from "../../shared/render-context.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { dialectOf } from "./dialects/index.ts";
import { sillyTavern } from "./dialects/sillytavern/dialect.ts";
import { fileRules } from "./regex/markers.ts";
import { coverageKey, finalizeRules, messageRules, requestRules } from "./regex/selection.ts";

/** A rule's macros are SillyTavern's in every dialect, and can print the stack's values too. */
function readsReplies(stack: Stack): boolean {
  const values = JSON.stringify(staticValues(stack));
  const blocks = stack.items.flatMap(({ enabled, content }) => (enabled && content) || []);
  const rules = stack.regex?.rules.filter(({ enabled, macros }) => enabled && macros) ?? [];
  return (
    [values, ...blocks].some((text) => dialectOf(stack).readsReply(text)) ||
    rules.some((rule) => sillyTavern.readsReply(values + JSON.stringify(rule)))
  );
}

/** All that a Pi must send, enforce and ask about for this stack. */
export function requirementsOf(stack: Stack): Requirements {
  return {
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
  };
}
