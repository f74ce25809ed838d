import { isDialogue } from "../../../../shared/conversation.ts";
import type { TurnState } from "../../turn-state.ts";
import { takes, type TavernMacro } from "./macro.ts";

function lastMessageId({ input }: TurnState): number {
  return input.greeting.length + input.conversation.filter(isDialogue).length - 1;
}

/** An import keeps the preset's context size as a variable of the stack. */
function maxContext({ variables, facts }: TurnState): number {
  return Number(variables.get("maxContext", "static")) || (facts.model?.contextWindow ?? 0);
}

function maxResponse({ stack, facts }: TurnState): number {
  return stack.sampling?.maxTokens ?? facts.traits?.maxTokens ?? 0;
}

function size(name: string, description: string, tokens: (state: TurnState) => number): TavernMacro {
  return { name, aliases: [`${name}Tokens`], description, expand: (_args, state) => String(tokens(state)) };
}

function lastUserMessage(_args: string[], state: TurnState): string {
  state.userMessageRead = true;
  return state.input.lastUserMessage;
}

function changing(name: string, description: string, expand: TavernMacro["expand"]): TavernMacro {
  return { name, description, expand, volatile: true };
}

/** For what Pi does not have: the value in a plain SillyTavern chat. */
function constant(name: string, value: string, traits: Partial<TavernMacro> = {}): TavernMacro {
  return { name, description: `Always "${value}" in Pi.`, silent: value === "", ...traits, expand: () => value };
}

export const CHAT_MACROS: TavernMacro[] = [
  changing("lastUserMessage", "The user's latest message.", lastUserMessage),
  changing("lastMessage", "The latest message, which is the user's.", lastUserMessage),
  changing(
    "lastCharMessage",
    "The model's latest reply, or the greeting before its first.",
    (_args, { input }) =>
      input.lastReply() || (input.greeting.findLast(({ role }) => role === "assistant")?.text ?? ""),
  ),
  changing("lastMessageId", "The latest message's number, from 0.", (_args, state) => String(lastMessageId(state))),
  changing("allChatRange", "The numbers of all messages, such as 0-4.", (_args, state) => `0-${lastMessageId(state)}`),
  { name: "model", description: "The model's id.", expand: (_args, { facts }) => facts.model?.id ?? "" },
  size("maxContext", "The preset's context size, or else the model's, in tokens.", maxContext),
  size("maxResponse", "The longest reply, in tokens.", maxResponse),
  size("maxPrompt", "The context size less the longest reply.", (state) => maxContext(state) - maxResponse(state)),
  {
    name: "lastGenerationType",
    description: "swipe in a turn that /swipe started, or else normal.",
    expand: (_args, { input }) => input.generation ?? "normal",
  },
  constant("firstIncludedMessageId", "0", { aliases: ["firstDisplayedMessageId"] }),
  constant("currentSwipeId", "", { aliases: ["lastSwipeId"] }),
  constant("idleDuration", "just now", { aliases: ["idle_duration"] }),
  constant("isMobile", "false"),
  constant("hasExtension", "false", { args: takes("name") }),
  constant("input", ""),
  constant("original", ""),
  {
    name: "outlet",
    description: "The lorebook entries that have fired for this outlet.",
    args: takes("name"),
    expand: ([name = ""], { lore }) => lore.outlet(name.trim()),
  },
  constant("banned", "", { args: takes("word") }),
];
