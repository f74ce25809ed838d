import type { DaemonApi } from "../../daemon/client/index.ts";
import type { HistoryMessage } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanAnswer, PlanRequest, SentPatch, SentPlan, Sync } from "../../shared/pi-protocol.ts";
import type { Message, PiLibrary } from "../host.ts";
import { hasOutline, outline, wrappingOf } from "./outline.ts";

/** What the daemon must have of a conversation. */
export interface Subject {
  messages: Message[];
  facts: Facts;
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
  private known: HistoryMessage[] = [];
  private sent?: { facts: string; withText: boolean };
  private version = 0;
  private lastKey = 0;

  constructor(private readonly lib: PiLibrary) {}

  /** The next update starts afresh. */
  reset(): void {
    this.sent = undefined;
  }

  update({ messages, facts, withText }: Subject): Sync {
    const changed = messages.findIndex((message, index) => !hasOutline(message, this.known[index]));
    const unchanged = changed < 0 ? messages.length : changed;
    const added = messages
      .slice(unchanged)
      .map((message) => ({ ...outline(message, ++this.lastKey), ...wrappingOf(message, this.lib) }));
    this.known = this.known.slice(0, unchanged).concat(added);

    const previous = withText && !this.sent?.withText ? undefined : this.sent;
    const keep = previous ? unchanged : 0;
    const append = this.known.slice(keep);
    this.sent = { facts: JSON.stringify(facts), withText };
    return {
      base: previous ? this.version : 0,
      version: ++this.version,
      keep,
      append: withText ? append : append.map(withoutText),
      facts: previous?.facts === this.sent.facts ? undefined : facts,
    };
  }
}

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The plan builds on an answer that never arrived.");
}

/** Gets plans from the daemon. Both sides remember what was sent, so that calls and answers hold only what is new. */
export class Planner extends ConversationSync {
  /** By the index of their message. */
  private readonly patches: SentPatch[] = [];
  private serial = 0;

  async plan(
    api: DaemonApi,
    subject: Subject,
    request: Omit<PlanRequest, "sync">,
  ): Promise<Omit<PlanAnswer, "plan"> & { plan: SentPlan }> {
    const sync = this.update(subject);
    if (sync.base === 0) this.serial = 0;
    try {
      const answer = await api.pi.plan.mutate({ ...request, sync, turn: sync.base === 0 ? request.turn : undefined });
      return { ...answer, plan: this.decode(answer) };
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  private decode({ plan, serial }: PlanAnswer): SentPlan {
    if (serial !== ++this.serial) throw outOfStep();
    const decodePatch = (sent: SentPatch | number): SentPatch => {
      const patch = typeof sent === "number" ? this.patches[sent] : (this.patches[sent.index] = sent);
      if (!patch) throw outOfStep();
      return patch;
    };
    const entries = plan.entries.map((entry) =>
      entry.kind === "range" ? { ...entry, patches: entry.patches.map(decodePatch) } : entry,
    );
    return { ...plan, entries };
  }
}
