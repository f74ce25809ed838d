import { LRUCache } from "lru-cache";
import { type HistoryMessage, isReadable, type Part, readText, sizeOf } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { EarlierCopy, PlanAnswer, SentPart, SentPatch, SentPlan, Sync } from "../../shared/pi-protocol.ts";
import { joinPieces, type Patch, type Plan, type RenderedTurn } from "../../shared/plan.ts";
import type { Masking } from "../../shared/secrets.ts";
import { digestsOf, MESSAGES_PER_DIGEST } from "../client/digest.ts";
import { RewrittenText } from "../compiler/regex/rewritten-text.ts";
import { RequestTrace } from "./request-trace.ts";

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The daemon no longer has this conversation.");
}

/** A rule's result is the same object each time. The system prompt and a lead are made anew, so their text is compared. */
function samePatch(a: Patch, b: Patch | undefined): boolean {
  if (!b || a.withoutIds !== b.withoutIds || a.lead?.length !== b.lead?.length) return false;
  if (a.lead && joinPieces(a.lead) !== joinPieces(b.lead ?? [])) return false;
  const isSame = (part: Part | null, other?: Part | null): boolean =>
    part === other || (part?.type === "text" && other?.type === "text" && part.text === other.text);
  return a.parts === b.parts || a.parts.every((part, index) => isSame(part, b.parts[index]));
}

export function encodePatch(
  { index, parts, lead, withoutIds }: Patch,
  original: HistoryMessage | undefined,
): SentPatch {
  const sent = parts.map((part, at): SentPart => {
    if (part?.type !== "text" || part === original?.parts[at]) return part && true;
    return (part instanceof RewrittenText && part.spliceOf(original?.parts[at])) || readText(part);
  });
  return { index, parts: sent, lead: lead && joinPieces(lead), withoutIds };
}

export function encodePlan<PatchForm>(
  { conversation, entries, cacheMarks, sampling, ruleCounts }: Plan,
  encode: (patch: Patch, original: HistoryMessage | undefined) => PatchForm,
): SentPlan<PatchForm> {
  const sent = entries.map((entry) => {
    if (entry.kind === "range")
      return { ...entry, patches: entry.patches.map((patch) => encode(patch, conversation[patch.index])) };
    const { pieces, ...message } = entry;
    return { ...message, text: joinPieces(pieces) };
  });
  return { entries: sent, cacheMarks, sampling, ruleCounts };
}

/** The worker's copy of one Pi's conversation. It is only a cache: the Pi sends all of it again when asked. */
export class Conversation {
  readonly trace = new RequestTrace();
  masking?: Masking;
  private kept: KeptMessage[] = [];
  private version = 0;
  private messages: HistoryMessage[] = [];
  private facts?: Facts;
  private renderedTurn?: RenderedTurn;
  /** The patches that the Pi holds, by the index of their message. */
  private sent: Patch[] = [];
  private serial = 0;

  update({ base, version, keep, append, redated, kept, facts = this.facts, masking = this.masking }: Sync): {
    facts: Facts;
    messages: HistoryMessage[];
    kept: KeptMessage[];
  } {
    if ((base !== 0 && base !== this.version) || !facts || keep > this.messages.length) throw outOfStep();
    if (base === 0) this.serial = 0;
    this.sent.length = keep;
    this.version = version;
    this.facts = facts;
    this.masking = masking ?? undefined;
    this.messages = this.messages.slice(0, keep).concat(append);
    for (const [index, timestamp] of redated) Object.assign(this.messages[index] ?? {}, { timestamp });
    this.kept = this.kept.slice(0, kept.from).concat(kept.append);
    return { facts, messages: this.messages, kept: this.kept };
  }

  get chars(): number {
    return this.messages.reduce((sum, { parts }) => sum + sizeOf(parts), 0);
  }

  /** Readies the copy for a later Pi, which holds no patches. There is nothing to offer if it is short or lacks its text. */
  handOver(): EarlierCopy | undefined {
    if (this.messages.length < MESSAGES_PER_DIGEST || !this.messages.every(({ parts }) => isReadable(parts)))
      return undefined;
    [this.sent, this.serial, this.renderedTurn] = [[], 0, undefined];
    return { digests: digestsOf(this.messages), version: this.version, lastKey: this.messages.at(-1)?.key ?? 0 };
  }

  /** The current turn's macro output, replaced if a new one is given. */
  turn(fresh?: RenderedTurn): RenderedTurn {
    this.renderedTurn = fresh ?? this.renderedTurn;
    if (!this.renderedTurn) throw outOfStep();
    return this.renderedTurn;
  }

  /** Leaves out the patches that the Pi holds, so that an answer grows with what is new. */
  encode(plan: Plan): Pick<PlanAnswer, "plan" | "serial"> {
    const unlessHeld = (patch: Patch, original: HistoryMessage | undefined): SentPatch | number =>
      samePatch(patch, this.sent[patch.index]) ? patch.index : encodePatch((this.sent[patch.index] = patch), original);
    return { plan: encodePlan(plan, unlessHeld), serial: ++this.serial };
  }
}

/** Each attached Pi's conversation, and for a while those of Pis that have left, with the rules' results for them. */
export class Conversations {
  private readonly attached = new Map<string, Conversation>();
  /** By session. */
  private readonly left = new LRUCache<string, { conversation: Conversation; copy: EarlierCopy }>({
    maxSize: LIMITS.leftConversationChars,
    sizeCalculation: ({ conversation }) => conversation.chars + 1,
    ttl: LIMITS.leftConversationMs,
    ttlAutopurge: true,
  });

  of(clientId: string): Conversation {
    const conversation = this.attached.get(clientId) ?? new Conversation();
    this.attached.set(clientId, conversation);
    return conversation;
  }

  /** Previews have a copy of their own, so that they never disturb a turn. */
  previewedBy(clientId: string): Conversation {
    return this.of(`${clientId} preview`);
  }

  leave(clientId: string, sessionId: string): void {
    const conversation = this.attached.get(clientId);
    const copy = conversation?.handOver();
    if (conversation && copy) this.left.set(sessionId, { conversation, copy });
    for (const key of [clientId, `${clientId} preview`]) this.attached.delete(key);
    // With no Pi left, the pause delays nobody.
    if (!this.attached.size) globalThis.gc?.({ type: "major", execution: "sync", flavor: "last-resort" });
  }

  takeUp(clientId: string, sessionId: string): EarlierCopy | undefined {
    const { conversation, copy } = this.left.get(sessionId) ?? {};
    this.left.delete(sessionId);
    if (conversation) this.attached.set(clientId, conversation);
    return copy;
  }
}
