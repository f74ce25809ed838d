import type { HistoryMessage } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanAnswer, Sync } from "../../shared/pi-protocol.ts";
import type { Patch, Plan, RenderedTurn } from "../../shared/plan.ts";
import type { TracedRequest } from "./cache-break.ts";

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The daemon no longer has this conversation.");
}

function samePatch(a: Patch, b: Patch): boolean {
  return a.parts.every((part, index) => part === b.parts[index]) && a.rules.join() === b.rules.join();
}

/** The worker's copy of one Pi's conversation. It is only a cache: the Pi sends all of it again when asked. */
export class Conversation {
  lastRequest?: TracedRequest;
  private version = 0;
  private messages: HistoryMessage[] = [];
  private facts?: Facts;
  private renderedTurn?: RenderedTurn;
  /** The patches that the Pi holds, by the key of their message. */
  private sentPatches = new Map<number, { id: number; patch: Patch }>();
  private lastPatchId = 0;

  update({ base, version, keep, append, facts = this.facts }: Sync): { facts: Facts; messages: HistoryMessage[] } {
    if ((base !== 0 && base !== this.version) || !facts || keep > this.messages.length) throw outOfStep();
    if (base === 0) this.sentPatches.clear();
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

  /** Leaves out the patches that the last plan had too, so that an answer grows with what is new. */
  encode(plan: Plan): Pick<PlanAnswer, "plan" | "newPatches"> {
    const held = this.sentPatches;
    const newPatches: PlanAnswer["newPatches"] = [];
    this.sentPatches = new Map();
    const numberOf = (patch: Patch): number => {
      const key = this.messages[patch.index]?.key ?? 0;
      let sent = held.get(key);
      if (sent?.patch.index !== patch.index || !samePatch(sent.patch, patch)) {
        sent = { id: ++this.lastPatchId, patch };
        newPatches.push([sent.id, patch]);
      }
      this.sentPatches.set(key, sent);
      return sent.id;
    };
    const entries = plan.entries.map((entry) =>
      entry.kind === "range" ? { ...entry, patches: entry.patches.map(numberOf) } : entry,
    );
    return { plan: { ...plan, entries }, newPatches };
  }
}
