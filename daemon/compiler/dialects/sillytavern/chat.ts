import { isDialogue } from "../../../../shared/conversation.ts";
import type { TurnState } from "../../turn-state.ts";
import { takes, type TavernMacro } from "./macro.ts";

function greetingCount({ stack }: TurnState): number {
  return stack.items.filter((item) => item.enabled && item.greeting).length;
}

function lastMessageId(state: TurnState): number {
  return greetingCount(state) + state.input.conversation.filter(isDialogue).length - 1;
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
  {
    name: "lastCharMessage",
    description: "The model's latest reply, or the greeting before its first.",
    volatile: true,
    field: "charFirstMessage",
    expand: ([greeting = ""], state) => state.input.lastReply() || (greetingCount(state) ? greeting : ""),
  },
  changing("lastMessageId", "The latest message's number, from 0.", (_args, state) => String(lastMessageId(state))),
  changing("allChatRange", "The numbers of all messages, such as 0-4.", (_args, state) => `0-${lastMessageId(state)}`),
  { name: "model", description: "The model's id.", expand: (_args, { facts }) => facts.model?.id ?? "" },
  {
    name: "maxContext",
    aliases: ["maxContextTokens", "maxPrompt", "maxPromptTokens"],
    description: "The model's context window, in tokens.",
    expand: (_args, { facts }) => String(facts.model?.contextWindow ?? ""),
  },
  constant("firstIncludedMessageId", "0", { aliases: ["firstDisplayedMessageId"] }),
  constant("currentSwipeId", "", { aliases: ["lastSwipeId"] }),
  constant("lastGenerationType", "normal"),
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
