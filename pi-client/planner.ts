import { randomUUID } from "node:crypto";
import type { DaemonApi } from "../daemon/client/index.ts";
import { isSummary } from "../shared/conversation.ts";
import type { Diagnostic } from "../shared/diagnostics.ts";
import type { Facts } from "../shared/facts.ts";
import type { Variables } from "../shared/json.ts";
import type { ActiveStack, PlanAnswer, RequestKind } from "../shared/pi-protocol.ts";
import type { Patch, Plan, RenderedTurn } from "../shared/plan.ts";
import { ConversationSync } from "./conversation-sync.ts";
import type { Message } from "./host.ts";

/** What the requests of one turn have in common. */
export interface TurnProgress {
  /** The newest message at the turn's first request, and at its latest. */
  opening?: Message;
  latest?: Message;
  rendered?: RenderedTurn;
}

export interface Request {
  id: string;
  kind: RequestKind;
  spoken: Message[];
  turnEnd: number;
}

export interface Planned {
  plan: Plan;
  variables?: Variables;
  diagnostics: Diagnostic[];
}

function isSame(a: Message | undefined, b: Message | undefined): boolean {
  const callOf = (message?: Message): string | false => message?.role === "toolResult" && message.toolCallId;
  return a?.role === b?.role && a?.timestamp === b?.timestamp && callOf(a) === callOf(b);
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

/** Gets plans from the daemon. Both sides remember the last one, so that calls and answers hold only what is new. */
export class Planner {
  private readonly sync = new ConversationSync();
  private patches = new Map<number, Patch>();

  reset(): void {
    this.sync.reset();
  }

  async plan(
    api: DaemonApi,
    { id, kind, spoken, turnEnd }: Request,
    turn: TurnProgress,
    { facts, stack, variables }: { facts: Facts; stack?: ActiveStack; variables?: Variables },
  ): Promise<Planned> {
    const sync = this.sync.update(spoken, facts, stack?.needsText ?? false);
    try {
      const answer = await api.pi.plan.mutate({
        requestId: id,
        kind,
        stack: stack && { selector: stack.selector, revision: stack.revision },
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

  private decode({ plan, newPatches }: PlanAnswer): Plan {
    const known = new Map([...this.patches, ...newPatches]);
    this.patches = new Map();
    const patchNumbered = (number: number): Patch => {
      const patch = known.get(number);
      if (!patch) throw new Error("the plan refers to a change that was never received");
      this.patches.set(number, patch);
      return patch;
    };
    const entries = plan.entries.map((entry) =>
      entry.kind === "range" ? { ...entry, patches: entry.patches.map(patchNumbered) } : entry,
    );
    return { ...plan, entries };
  }
}
