import type { HistoryMessage, Part } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanAnswer, PlanRequest, SentPatch, Sync } from "../../shared/pi-protocol.ts";
import { joinPieces, type Patch, type Plan, type RenderedTurn } from "../../shared/plan.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { describe } from "../compiler/describe.ts";
import type { LogEntry } from "../sessions/request-log.ts";
import type { TracedRequest } from "./cache-break.ts";
import { compareRequests } from "./request-trace.ts";

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The daemon no longer has this conversation.");
}

/** A rule's result is the same object each time. The system prompt is made anew, so its text is compared. */
function samePatch(a: SentPatch, b: SentPatch | undefined): boolean {
  if (!b || a.lead !== b.lead || a.withoutIds !== b.withoutIds) return false;
  const isSame = (part: Part | null, other?: Part | null): boolean =>
    part === other || (part?.type === "text" && other?.type === "text" && part.text === other.text);
  return a.parts === b.parts || a.parts.every((part, index) => isSame(part, b.parts[index]));
}

/** The worker's copy of one Pi's conversation. It is only a cache: the Pi sends all of it again when asked. */
export class Conversation {
  private lastRequest?: TracedRequest;
  private version = 0;
  private messages: HistoryMessage[] = [];
  private facts?: Facts;
  private renderedTurn?: RenderedTurn;
  /** The patches that the Pi holds, by the index of their message. */
  private sent: SentPatch[] = [];
  private serial = 0;

  update({ base, version, keep, append, facts = this.facts }: Sync): { facts: Facts; messages: HistoryMessage[] } {
    if ((base !== 0 && base !== this.version) || !facts || keep > this.messages.length) throw outOfStep();
    if (base === 0) this.serial = 0;
    this.sent.length = keep;
    this.version = version;
    this.facts = facts;
    this.messages = this.messages.slice(0, keep).concat(append);
    return { facts, messages: this.messages };
  }

  /** The current turn's macro output, replaced if a new one is given. */
  turn(fresh?: RenderedTurn): RenderedTurn {
    this.renderedTurn = fresh ?? this.renderedTurn;
    if (!this.renderedTurn) throw outOfStep();
    return this.renderedTurn;
  }

  /** A request's entry for the log, which compares it with the one before. */
  trace(request: PlanRequest, { sessionId }: { sessionId: string }, plan: Plan, stack: Stack | undefined): LogEntry {
    const { requestId: id, sessionName, kind, place } = request;
    const { units, tokens } = describe(plan);
    const model = this.facts?.model && `${this.facts.model.provider}/${this.facts.model.id}`;
    const natural =
      place.end < plan.conversation.length && stack !== undefined && stack.context?.followUps !== "keep-layout";
    const previous = this.lastRequest;
    this.lastRequest = { units, messages: plan.conversation, stack: request.stack, model, natural };
    const { cache, change } = previous ? compareRequests(previous, this.lastRequest) : {};
    const { ruleCounts } = plan;
    return {
      request: {
        id,
        sessionId,
        sessionName,
        at: Date.now(),
        kind,
        stack: request.stack,
        model,
        tokens,
        ruleCounts,
        cache,
      },
      change,
    };
  }

  /** Leaves out the patches that the Pi holds, so that an answer grows with what is new. */
  encode({ entries, ruleCounts }: Plan): Pick<PlanAnswer, "plan" | "serial"> {
    const encodePatch = ({ index, parts, lead, withoutIds }: Patch): SentPatch | number => {
      const patch = { index, parts, lead: lead && joinPieces(lead), withoutIds };
      return samePatch(patch, this.sent[index]) ? index : (this.sent[index] = patch);
    };
    const sent = entries.map((entry) => {
      if (entry.kind === "range") return { ...entry, patches: entry.patches.map(encodePatch) };
      const { pieces, ...message } = entry;
      return { ...message, text: joinPieces(pieces) };
    });
    return { plan: { entries: sent, ruleCounts }, serial: ++this.serial };
  }
}
