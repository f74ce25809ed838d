import { randomUUID } from "node:crypto";
import type { DaemonApi } from "../daemon/client/index.ts";
import { isSummary } from "../shared/conversation.ts";
import type { Diagnostic } from "../shared/diagnostics.ts";
import { ForgeError } from "../shared/errors.ts";
import type { Facts } from "../shared/facts.ts";
import type { Variables } from "../shared/json.ts";
import type { ActiveStack, PlanAnswer, RequestKind, SentPatch, SentPlan, Standing } from "../shared/pi-protocol.ts";
import { ConversationSync } from "./conversation-sync.ts";
import type { Message } from "./host.ts";

/** What the requests of one turn have in common. */
export interface TurnProgress {
  /** The newest message at the turn's first request, and at its latest. */
  opening?: Message;
  latest?: Message;
  rendered?: string;
}

export interface Request {
  id: string;
  kind: RequestKind;
  spoken: Message[];
  turnEnd: number;
}

interface Circumstances {
  facts: Facts;
  stack?: ActiveStack;
  standing?: Standing;
  variables?: Variables;
}

export interface Planned {
  plan: SentPlan;
  variables?: Variables;
  diagnostics: Diagnostic[];
}

function isSame(a: Message | undefined, b: Message | undefined): boolean {
  const callOf = (message?: Message): string | false => message?.role === "toolResult" && message.toolCallId;
  return a?.role === b?.role && a?.timestamp === b?.timestamp && callOf(a) === callOf(b);
}

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The plan builds on an answer that never arrived.");
}

/** Places a request within its turn. */
export function nextRequest(turn: TurnProgress, spoken: Message[]): Request {
  const newest = spoken.at(-1);
  const kind = !turn.opening ? "first" : isSame(newest, turn.latest) ? "retry" : "follow-up";
  turn.opening ??= newest;
  turn.latest = newest;
  // Compaction can swallow the start of a long turn. Its summary then stands for it.
  const turnEnd =
    spoken.findLastIndex((message) => isSame(message, turn.opening)) + 1 || spoken.findIndex(isSummary) + 1;
  return { id: randomUUID(), kind, spoken, turnEnd };
}

/** Gets plans from the daemon. Both sides remember what was sent, so that calls and answers hold only what is new. */
export class Planner {
  private readonly sync = new ConversationSync();
  /** By the index of their message. */
  private readonly patches: SentPatch[] = [];
  private serial = 0;

  reset(): void {
    this.sync.reset();
  }

  async plan(
    api: DaemonApi,
    { id, kind, spoken, turnEnd }: Request,
    turn: TurnProgress,
    { facts, stack, standing, variables }: Circumstances,
  ): Promise<Planned> {
    const sync = this.sync.update(spoken, facts, stack?.needsText ?? false);
    if (sync.base === 0) this.serial = 0;
    try {
      const answer = await api.pi.plan.mutate({
        requestId: id,
        kind,
        stack: stack && { selector: stack.selector, revision: stack.revision },
        standing,
        sync,
        turnEnd,
        variables: kind === "first" ? variables : undefined,
        turn: sync.base === 0 ? turn.rendered : undefined,
      });
      turn.rendered ??= answer.turn;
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
