import type { SystemMessage } from "@earendil-works/pi-ai";
import type { ActiveStack, SentMessage, SentPlan } from "../shared/pi-protocol.ts";
import { forEachInRange } from "../shared/plan.ts";
import { permits, type Policy } from "../shared/policy.ts";
import type { Message } from "./host.ts";
import { blocksOf, isSpoken, patched } from "./outline.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Pi's messages with the plan's conversation in place of its own. The system messages keep their places. */
export function applyEntries(messages: Message[], { entries }: SentPlan, stack: ActiveStack): Message[] {
  const spoken: Message[] = [];
  const waiting: { before: number; message: Message }[] = [];
  for (const message of messages) {
    if (message.role === "system") waiting.push({ before: spoken.length, message });
    else if (isSpoken(message)) spoken.push(message);
  }
  // A session from before Pi stored its prompt has the first system message in the middle.
  const result = waiting.splice(0, 1).map(({ message }) => message);
  const addSystemUpTo = (index: number): void => {
    for (let next = waiting[0]; next && next.before <= index; next = waiting[0]) {
      result.push(next.message);
      waiting.shift();
    }
  };

  const lastRange = entries.findLast((entry) => entry.kind === "range");
  addSystemUpTo(lastRange ? 0 : Infinity);
  for (const entry of entries) {
    if (entry.kind === "message") {
      result.push(authored(entry, spoken[entry.imagesFrom ?? -1], stack));
      continue;
    }
    forEachInRange(entry, spoken, (message, patch, index) => {
      addSystemUpTo(index);
      result.push(patch ? patched(message, patch) : message);
    });
    if (entry === lastRange) addSystemUpTo(Infinity);
  }
  return result;
}

function authored(entry: SentMessage, imageSource: Message | undefined, stack: ActiveStack): Message {
  const { role } = entry;
  const text = { type: "text", text: entry.text } as const;
  const images = imageSource ? blocksOf(imageSource).filter((block) => block.type === "image") : [];
  const common = { content: [text, ...images], timestamp: 0 };
  if (role === "user") return { role, ...common };
  if (role === "custom") {
    return {
      role,
      ...common,
      customType: "pi-forge",
      display: stack.showsCustomMessages,
      details: { stackId: stack.id },
    };
  }
  const usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };
  const origin = { api: "pi-forge", provider: "pi-forge", model: stack.id };
  return { role, ...common, ...origin, content: [text], usage, stopReason: "stop" };
}

function editSystem(messages: Message[], edit: (message: SystemMessage, isHead: boolean) => SystemMessage): Message[] {
  const head = messages.find((message) => message.role === "system");
  const result: Message[] = [];
  for (const message of messages) {
    const edited = message.role === "system" ? edit(message, message === head) : message;
    if (message === head || edited.role !== "system" || saysAnything(edited)) result.push(edited);
  }
  return result;
}

function saysAnything({ content, sections, toolsAdded, toolsRemoved }: SystemMessage): boolean {
  return Boolean(content.length || sections || toolsAdded?.length || toolsRemoved?.length);
}

/** Puts the whole system prompt in the first system message. Later ones keep only their changes of tools. */
export function withSystemText(messages: Message[], text: string): Message[] {
  return editSystem(messages, (message, isHead) => ({ ...message, content: isHead ? text : "", sections: undefined }));
}

export function withoutDeniedTools(messages: Message[], policy: Policy | undefined): Message[] {
  const isPermitted = ({ name }: { name: string }): boolean => permits(policy, name);
  return editSystem(messages, (message) => ({
    ...message,
    toolsAdded: message.toolsAdded?.filter(isPermitted),
    toolsRemoved: message.toolsRemoved?.filter(isPermitted),
  }));
}
