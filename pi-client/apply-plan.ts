import type { SystemMessage } from "@earendil-works/pi-ai";
import type { ActiveStack } from "../shared/pi-protocol.ts";
import { joinPieces, type MessageEntry, type Plan } from "../shared/plan.ts";
import { permits, type Policy } from "../shared/policy.ts";
import type { Message } from "./host.ts";
import { blocksOf, isSpoken, patched } from "./outline.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Pi's messages with the plan's conversation in place of its own. The system messages keep their places. */
export function applyEntries(messages: Message[], { entries }: Plan, stack: ActiveStack): Message[] {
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
    const patches = new Map(entry.patches.map((patch) => [patch.index, patch]));
    for (const [offset, message] of spoken.slice(entry.from, entry.to).entries()) {
      const patch = patches.get(entry.from + offset);
      addSystemUpTo(entry.from + offset);
      result.push(patch ? patched(message, patch) : message);
    }
    if (entry === lastRange) addSystemUpTo(Infinity);
  }
  return result;
}

function authored({ role, pieces }: MessageEntry, imageSource: Message | undefined, stack: ActiveStack): Message {
  const text = { type: "text", text: joinPieces(pieces) } as const;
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
  return messages.flatMap((message): Message | [] => {
    if (message.role !== "system") return message;
    const edited = edit(message, message === head);
    const { content, sections, toolsAdded, toolsRemoved } = edited;
    return message === head || content.length || sections || toolsAdded?.length || toolsRemoved?.length ? edited : [];
  });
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
