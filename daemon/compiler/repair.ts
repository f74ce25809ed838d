import type { Finding } from "../../shared/diagnostics.ts";
import type { JsonPath } from "../../shared/json.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { type HistoryView, removeParts } from "./history.ts";
import { historySlots, isKept } from "./items.ts";
import type { Materials } from "./messages.ts";
import { separate, trimEnd } from "./pieces.ts";
import { type AuthoredMessage, type PlacedMessage, prefillStart, withoutEmptied } from "./placed.ts";
import { demandsOf } from "./providers.ts";
import { messageRules } from "./regex/selection.ts";

/** Makes a layout one that the model's API takes, and warns of what has no right repair. */
export function repair(
  { stack, facts, place }: Materials,
  arranged: PlacedMessage[],
  traffic: PlacedMessage[],
): { messages: PlacedMessage[]; findings: Finding[] } {
  const demands = demandsOf(facts);
  const sparesUser = demands.takesEmptyText;
  const laidOut = withoutEmptied(arranged, { sparesUser });
  const findings: Finding[] = [];
  const warn = (code: string, path: JsonPath, message: string): void =>
    void findings.push({ level: "warning", code, path, message });
  const end = prefillStart(laidOut);
  const prefill = laidOut.slice(end) as AuthoredMessage[];
  const closing = prefill.at(-1);
  if (closing && demands.refusesPrefill) {
    const message = `This is a prefill, and ${facts.model?.id} ${demands.refusesPrefill}, so it is left out. Make it a user item.`;
    warn("prefill-refused", ["items", stack.items.findIndex(({ id }) => id === closing.item.id), "role"], message);
  } else if (closing && demands.continuesLastReply) {
    closing.pieces = trimEnd(closing.pieces);
  }
  const mover = demands.bindsThinking && whatChangesThePast(stack, laidOut);
  if (mover) {
    const message = `This changes messages that were already sent, so ${facts.model?.id} drops or refuses the thinking that followed them. Set context.followUps to "keep-layout", and "keep": true on an item that moves, or stripAssistantThinking on the chat-history.`;
    warn("thinking-unbound", mover, message);
  }

  let messages = (demands.refusesPrefill ? laidOut.slice(0, end) : laidOut).concat(
    withoutEmptied(traffic, { sparesUser }),
  );
  if (demands.callsFollowUser) messages = withCallsAfterUser(messages, place.end);
  if (demands.linksIdsToReasoning) unlinkIds(messages);
  return { messages, findings };
}

function whatChangesThePast(stack: Stack, laidOut: PlacedMessage[]): JsonPath | undefined {
  const [slot] = historySlots(stack);
  const keepsLayout = stack.context?.followUps === "keep-layout";
  if (keepsLayout && slot?.options?.stripAssistantThinking) return undefined;
  const moving = laidOut.find(
    (message): message is AuthoredMessage =>
      "item" in message && (message.moves || !(keepsLayout || isKept(message.item))),
  );
  const { maxMessages, maxChars, keepToolResults } = slot?.options ?? {};
  const id = moving?.item.id ?? ((maxMessages ?? maxChars ?? keepToolResults) ? slot?.id : undefined);
  if (id !== undefined) return ["items", stack.items.findIndex((item) => item.id === id)];
  const rule = messageRules(stack).find((rule) => rule.minDepth ?? rule.maxDepth ?? rule.maxMessages);
  return rule && ["regex", "rules", stack.regex?.rules.indexOf(rule) ?? 0];
}

function makesCalls(message: PlacedMessage): message is HistoryView {
  return "parts" in message && message.parts.some((part) => part?.type === "toolCall");
}

/** Assistant items just before a call become its opening text. An earlier turn's call that still lacks its user goes. */
function withCallsAfterUser(messages: PlacedMessage[], turnEnd: number): PlacedMessage[] {
  const kept: PlacedMessage[] = [];
  let dropsResults = false;
  for (const message of messages) {
    if (message.role === "toolResult" && dropsResults) continue;
    dropsResults = false;
    if (makesCalls(message)) {
      const start = prefillStart(kept);
      const before = kept[start - 1];
      const isAsPiHasIt = before && "index" in before && before.index === message.index - 1;
      dropsResults = (before?.role ?? "assistant") === "assistant" && !isAsPiHasIt && message.index < turnEnd;
      if (dropsResults && !removeParts(message, ({ type }) => type === "toolCall")) continue;
      const items = dropsResults ? [] : (kept.splice(start) as AuthoredMessage[]);
      if (items.length)
        message.lead = separate(
          items.map(({ pieces }) => pieces),
          "\n\n",
        );
    }
    kept.push(message);
  }
  return kept;
}

/** A reply that lost any of its thinking loses the rest, and the ids that refer to it. Its results follow suit. */
function unlinkIds(messages: PlacedMessage[]): void {
  let isUnlinked = false;
  for (const view of messages) {
    if (!("parts" in view)) continue;
    if (view.role === "assistant") {
      if (view.rules.length) removeParts(view, (part) => part.type === "text" && part.chars === 0);
      const { parts, original } = view;
      isUnlinked = parts !== original.parts && original.parts.some(({ type }, at) => type === "thinking" && !parts[at]);
      if (isUnlinked) removeParts(view, ({ type }) => type === "thinking");
    }
    if (isUnlinked && (view.role === "assistant" || view.role === "toolResult")) view.withoutIds = true;
  }
}
