const INSTRUCT_SEQUENCES = `StoryStringPrefix StoryStringSuffix UserPrefix Input UserSuffix AssistantPrefix Output
  AssistantSuffix Separator SystemPrefix SystemSuffix FirstAssistantPrefix FirstOutputPrefix LastAssistantPrefix
  LastOutputPrefix Stop UserFiller SystemInstructionPrefix FirstUserPrefix FirstInput LastUserPrefix LastInput System
  SystemPrompt`;
const OTHER_BLANKS = `systemPrompt defaultSystemPrompt charPrefix charNegativePrefix defaultExpression lastExpression
  availableExpressions`;

const VALUES = new Map(
  Object.entries({
    ...Object.fromEntries(INSTRUCT_SEQUENCES.split(/\s+/).map((name) => [`instruct${name}`, ""])),
    ...Object.fromEntries(OTHER_BLANKS.split(/\s+/).map((name) => [name, ""])),
    exampleSeparator: "***",
    chatSeparator: "***",
    chatStart: "***",
    reasoningPrefix: "<think>",
    reasoningSuffix: "</think>",
    reasoningSeparator: "\n",
  }).map(([name, value]) => [name.toLowerCase(), value]),
);

/**
 * These macros print settings of SillyTavern that no preset holds. They have the values of a SillyTavern with instruct
 * mode, its system prompt and its image extensions off. A stack variable or a module of the same name comes first.
 */
export function settingValue(name: string): string | undefined {
  return VALUES.get(name.toLowerCase());
}
