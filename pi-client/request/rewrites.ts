import { type HistoryMessage, textMessage } from "../../shared/conversation.ts";
import { errorText } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import type { ActiveStack, SentPatch } from "../../shared/pi-protocol.ts";
import { addCounts, type RuleCount } from "../../shared/plan.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host, Message } from "../host.ts";
import { patched, textOr } from "./apply-plan.ts";
import { outline } from "./outline.ts";
import type { Report } from "./report.ts";

/** Runs a stack's rules outside a request: on a message that is about to be stored, or on what a summary is made from. */
export class Rewriter {
  readonly ruleCounts: RuleCount[] = [];

  constructor(
    private readonly link: DaemonLink,
    private readonly stack: ActiveStack,
    private readonly purpose: "finalize" | "redact",
    private readonly signal?: AbortSignal,
  ) {}

  async messages(originals: Message[]): Promise<Message[]> {
    const { patches, ruleCounts } = await this.run(originals.map(outline));
    this.ruleCounts.push(...ruleCounts);
    const byIndex = new Map(patches.map((patch) => [patch.index, patch]));
    return originals.map((message, index) => {
      const patch = byIndex.get(index);
      return patch ? patched(message, patch) : message;
    });
  }

  /** Every text in a value, each as a part of a message of that role. */
  async texts<Value>(value: Value, role: string): Promise<Value> {
    const parts: HistoryMessage["parts"] = [];
    mapTexts(value, (text) => (parts.push(...textMessage(0, role, text).parts), text));
    const [patch] = parts.length ? (await this.run([{ key: 0, role, parts }])).patches : [];
    let index = 0;
    return patch ? (mapTexts(value, (text) => textOr(text, patch.parts[index++])) as Value) : value;
  }

  private run(messages: HistoryMessage[]): Promise<{ patches: SentPatch[]; ruleCounts: RuleCount[] }> {
    const { link, stack, purpose, signal } = this;
    return link.call((api) => api.pi.rewrite.mutate({ stack, purpose, messages }), { signal });
  }
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((element) => mapTexts(element, change));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapTexts(child, change)]))
    : value;
}

/** The message to store in place of one that has just ended, if a finalize rule applies to it. */
export async function finalize(
  { host, link, report }: { host: Host; link: DaemonLink; report: Report },
  stack: ActiveStack | undefined,
  original: Message,
): Promise<Message | undefined> {
  if (!stack?.finalizedRoles.includes(original.role)) return undefined;
  const rewriter = new Rewriter(link, stack, "finalize");
  try {
    const [message = original] = await rewriter.messages([original]);
    addCounts(report.finalizeCounts, rewriter.ruleCounts);
    if (message.role !== "toolResult") return message;
    // A result keeps copies of its text for the screen, such as an edit's diff.
    const { role, toolCallId, toolName, content, ...extras } = message;
    return { role, toolCallId, toolName, content, ...(await rewriter.texts(extras, role)) };
  } catch (error) {
    host.ctx.abort();
    report.noteFailure(`A message is stored without its finalize rules, so the run is stopped. ${errorText(error)}`);
    return undefined;
  }
}
