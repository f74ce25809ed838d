import { randomUUID } from "node:crypto";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { Masker, type Paths, SecretKey } from "../../daemon/client/index.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { TryRequest } from "../../shared/pi-protocol.ts";
import type { TriedReply } from "../../shared/replies.ts";
import type { Host, Message } from "../host.ts";
import { mapJson, mapMessages, type Mapper, mapPayload, textsOf, withNote } from "../secrets/texts.ts";
import { nameOf } from "../state/model.ts";
import { applyPlan } from "./apply-plan.ts";
import { usageOf } from "./bill.ts";
import { isSent, textIn } from "./outline.ts";
import { applySettings } from "./settings.ts";
import type { Snapshots, Taken } from "./snapshots.ts";

const BLOCKED_IMAGE = { type: "text", text: "[An image is left out.]" } as const;

/** What Pi itself keeps from the model after every hook: hidden tools, and images if the user blocks them. */
function withheld(message: Message, hiddenTools: string[], blocksImages: boolean): Message {
  if (message.role === "system") {
    const isShown = ({ name }: { name: string }): boolean => !hiddenTools.includes(name);
    const { toolsAdded, toolsRemoved } = message;
    return { ...message, toolsAdded: toolsAdded?.filter(isShown), toolsRemoved: toolsRemoved?.filter(isShown) };
  }
  if (!blocksImages || message.role === "assistant" || !("content" in message) || !Array.isArray(message.content))
    return message;
  return { ...message, content: message.content.map((block) => (block.type === "image" ? BLOCKED_IMAGE : block)) };
}

function contentOf(reply: AssistantMessage): Pick<TriedReply, "text" | "thinking" | "calls"> {
  return {
    text: textIn(reply),
    thinking: reply.content.flatMap((block) => (block.type === "thinking" ? block.thinking : [])).join("\n"),
    calls: reply.content.flatMap((block) =>
      block.type === "toolCall" ? { name: block.name, arguments: JSON.stringify(block.arguments, null, 2) } : [],
    ),
  };
}

/** Sends previewed requests to the model, outside of any turn. The session learns nothing of them. */
export class Tries {
  /** By the version of their snapshot. */
  private readonly underWay = new Map<number, AbortController>();

  constructor(
    private readonly host: Host,
    private readonly paths: Paths,
    private readonly snapshots: Snapshots,
  ) {}

  async send(request: TryRequest): Promise<TriedReply> {
    const { last } = this.snapshots;
    if (last?.version !== request.version)
      throw new ForgeError("CONFLICT", "Nothing was sent, as the Pi no longer has what was previewed. Try again.");
    const stopping = new AbortController();
    this.underWay.set(request.version, stopping);
    try {
      return await this.ask(request, last, stopping.signal);
    } finally {
      this.underWay.delete(request.version);
    }
  }

  stop(version: number): void {
    this.underWay.get(version)?.abort();
  }

  stopAll(): void {
    for (const stopping of this.underWay.values()) stopping.abort();
  }

  private async ask({ plan, stack, message }: TryRequest, taken: Taken, signal: AbortSignal): Promise<TriedReply> {
    const { host } = this;
    const { inUse, masking, hiddenTools } = taken;
    const { model, thinkingLevel } = inUse;
    if (!model) throw new ForgeError("UNPROCESSABLE_CONTENT", "This Pi has no model. /model chooses one.");
    const { images, thinkingBudgets } = host.pi.getSettings();
    const asked: Message = { role: "user", content: [{ type: "text", text: message }], timestamp: 0 };
    const planned = applyPlan(plan, [...taken.messages, asked], stack).map((each) =>
      withheld(each, hiddenTools, images?.blockImages ?? false),
    );
    // The session's own masker would remember a draft's settings.
    const masker = masking && Masker.of(SecretKey.load(this.paths), masking);
    const masked = async <Value>(value: Value, map: Mapper<Value>): Promise<Value> =>
      masker ? (await masker.maskAll((mask) => map(value, mask))).value : value;
    await masker?.search(textsOf([...taken.messages, asked], mapMessages));
    const messages = masker ? withNote(await masked(planned, mapMessages), model) : planned;

    signal.throwIfAborted();
    const start = performance.now();
    let warning: string | undefined;
    const onPayload = (payload: unknown): Promise<unknown> => {
      applySettings(payload, { ...plan, messages, inUse }, { host, output: { warnOnce: (text) => (warning = text) } });
      return masked(payload, mapPayload);
    };
    const reply = await host.ctx.modelRegistry
      .streamSimple(
        model,
        { messages: host.lib.agent.convertToLlm(messages) },
        {
          signal,
          reasoning: thinkingLevel === "off" ? undefined : thinkingLevel,
          thinkingBudgets,
          // Some providers keep a connection and its state for each session.
          sessionId: randomUUID(),
          transport: "sse",
          onPayload,
        },
      )
      .result();
    return {
      model: nameOf({ provider: reply.provider, id: reply.model }),
      ...contentOf(reply),
      usage: usageOf(reply),
      seconds: (performance.now() - start) / 1000,
      isCutShort: reply.stopReason === "length",
      warning,
      error: isSent(reply) ? undefined : await masked(reply.errorMessage ?? reply.stopReason, mapJson),
    };
  }
}
