import { isDeepStrictEqual } from "node:util";
import { type DaemonApi, digestsOf, MESSAGES_PER_DIGEST } from "../../daemon/client/index.ts";
import { type HistoryMessage, readText } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import type { PlanAnswer, PlanRequest, SentPatch, SentPlan, StackRef, Sync } from "../../shared/pi-protocol.ts";
import type { Masking } from "../../shared/secrets.ts";
import type { Message, PiLibrary } from "../host.ts";
import { textOr } from "./apply-plan.ts";
import { hasOutline, outline, wrappingOf } from "./outline.ts";

/** What the daemon must have of a conversation. */
export interface Subject {
  messages: Message[];
  kept: KeptMessage[];
  /** Not known before the first run. */
  facts?: Facts;
  masking?: Masking;
  withText: boolean;
}

/** Any stack may print the user's words and Pi's prompt. Other text stays in Pi unless the stack reads it. */
function withoutText(message: HistoryMessage): HistoryMessage {
  if (message.role === "user" || message.role === "system") return message;
  return {
    ...message,
    parts: message.parts.map((part) => (part.type === "text" ? { type: "text", chars: part.chars } : part)),
  };
}

/** Knows what the daemon has of a conversation, so that only the rest is sent. */
export class ConversationSync {
  protected known: HistoryMessage[] = [];
  private sent?: { facts?: string; masking?: Masking | null; kept: KeptMessage[]; withText: boolean };
  private version = 0;
  private lastKey = 0;

  constructor(private readonly lib: PiLibrary) {}

  /** The next update starts afresh. */
  reset(): void {
    this.sent = undefined;
  }

  /** Goes on from what the daemon has kept of this session, as far as that is still the same. */
  protected async takeUp(api: DaemonApi, messages: Message[]): Promise<void> {
    const copy = this.version === 0 && messages.length >= MESSAGES_PER_DIGEST && (await api.pi.takeUp.mutate());
    if (!copy || this.version !== 0) return;
    const outlines = messages
      .slice(0, copy.digests.length * MESSAGES_PER_DIGEST)
      .map((message) => this.outlineOf(message));
    const differing = digestsOf(outlines).findIndex((digest, run) => digest !== copy.digests[run]);
    this.known = outlines.slice(
      0,
      (differing < 0 ? Math.floor(outlines.length / MESSAGES_PER_DIGEST) : differing) * MESSAGES_PER_DIGEST,
    );
    [this.version, this.lastKey] = [copy.version, Math.max(copy.lastKey, this.lastKey)];
    this.sent = { kept: [], withText: true };
  }

  private outlineOf(message: Message): HistoryMessage {
    return { ...outline(message, ++this.lastKey), ...wrappingOf(message, this.lib) };
  }

  update({ messages, kept, facts, masking, withText }: Subject): Sync {
    const changed = messages.findIndex((message, index) => !hasOutline(message, this.known[index]));
    const unchanged = changed < 0 ? messages.length : changed;
    const added = messages.slice(unchanged).map((message) => this.outlineOf(message));
    this.known = this.known.slice(0, unchanged).concat(added);
    const redated: Sync["redated"] = [];
    this.known.forEach((known, index) => {
      const { timestamp = 0 } = messages[index] ?? {};
      if (known.timestamp !== timestamp) redated.push([index, (known.timestamp = timestamp)]);
    });

    const previous = withText && !this.sent?.withText ? undefined : this.sent;
    const keep = previous ? unchanged : 0;
    const append = this.known.slice(keep);
    this.sent = { facts: JSON.stringify(facts), masking: masking ?? null, kept, withText };
    const from = previous?.kept.every((copy, index) => copy === kept[index]) ? previous.kept.length : 0;
    return {
      base: previous ? this.version : 0,
      version: ++this.version,
      keep,
      append: withText ? append : append.map(withoutText),
      redated,
      kept: { from, append: kept.slice(from) },
      facts: previous?.facts === this.sent.facts ? undefined : facts,
      masking: isDeepStrictEqual(previous?.masking, this.sent.masking) ? undefined : this.sent.masking,
    };
  }
}

type Encoded = Pick<PlanAnswer, "plan" | "serial">;
type Decoded<Answer> = Omit<Answer, "plan"> & { plan: SentPlan };

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The plan builds on an answer that never arrived.");
}

/** A held patch has its whole texts, or each request would put them together anew. */
function speltOut(patch: SentPatch, original: HistoryMessage | undefined): SentPatch {
  const parts = patch.parts.map((part, at) => {
    const before = original?.parts[at];
    return Array.isArray(part) && before?.type === "text" ? textOr(readText(before), part) : part;
  });
  return { ...patch, parts };
}

/** Gets plans from the daemon. Both sides remember what was sent, so that calls and answers hold only what is new. */
export class Planner extends ConversationSync {
  /** By the index of their message. */
  private readonly patches: SentPatch[] = [];
  private serial = 0;
  private preparing?: Promise<unknown>;

  async plan(api: DaemonApi, subject: Subject, request: Omit<PlanRequest, "sync">): Promise<Decoded<PlanAnswer>> {
    await this.preparing;
    return this.exchange(api, subject, (sync) =>
      api.pi.plan.mutate({ ...request, sync, turn: sync.base === 0 ? request.turn : undefined }),
    );
  }

  /** Has the rules run on a long history while the user types, so that the turn finds their results ready. */
  async prepare(api: DaemonApi, messages: Message[], stack: StackRef): Promise<void> {
    const prepared = Promise.resolve(this.preparing).then(() =>
      this.exchange(api, { messages, kept: [], withText: true }, (sync) => api.pi.prepare.mutate({ stack, sync })),
    );
    await (this.preparing = prepared.catch(() => undefined));
  }

  private async exchange<Answer extends Encoded>(
    api: DaemonApi,
    subject: Subject,
    call: (sync: Sync) => Promise<Answer>,
  ): Promise<Decoded<Answer>> {
    if (subject.withText) await this.takeUp(api, subject.messages);
    const sync = this.update(subject);
    const { known } = this;
    if (sync.base === 0) this.serial = 0;
    try {
      const answer = await call(sync);
      return { ...answer, plan: this.decode(answer, known) };
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  private decode({ plan, serial }: Encoded, known: HistoryMessage[]): SentPlan {
    if (serial !== ++this.serial) throw outOfStep();
    const decodePatch = (sent: SentPatch | number): SentPatch => {
      const patch =
        typeof sent === "number" ? this.patches[sent] : (this.patches[sent.index] = speltOut(sent, known[sent.index]));
      if (!patch) throw outOfStep();
      return patch;
    };
    const entries = plan.entries.map((entry) =>
      entry.kind === "range" ? { ...entry, patches: entry.patches.map(decodePatch) } : entry,
    );
    return { ...plan, entries };
  }
}
