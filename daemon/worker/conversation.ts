import type { HistoryMessage } from "../../shared/conversation.ts";
import { ForgeError } from "../../shared/errors.ts";
import type { Facts } from "../../shared/facts.ts";
import type { PlanAnswer, SentPatch, Sync } from "../../shared/pi-protocol.ts";
import { joinPieces, type Patch, type Plan, type RenderedTurn } from "../../shared/plan.ts";
import type { TracedRequest } from "./cache-break.ts";

function outOfStep(): ForgeError {
  return new ForgeError("PRECONDITION_FAILED", "The daemon no longer has this conversation.");
}

function sameParts(a: Patch["parts"], b: Patch["parts"] | undefined): boolean {
  return a === b || (a.length === b?.length && a.every((part, index) => part === b[index]));
}

/** The worker's copy of one Pi's conversation. It is only a cache: the Pi sends all of it again when asked. */
export class Conversation {
  lastRequest?: TracedRequest;
  private version = 0;
  private messages: HistoryMessage[] = [];
  private facts?: Facts;
  private renderedTurn?: RenderedTurn;
  /** The patches that the Pi holds, by the index of their message. */
  private sentParts: Patch["parts"][] = [];
  private serial = 0;

  update({ base, version, keep, append, facts = this.facts }: Sync): { facts: Facts; messages: HistoryMessage[] } {
    if ((base !== 0 && base !== this.version) || !facts || keep > this.messages.length) throw outOfStep();
    if (base === 0) this.serial = 0;
    this.sentParts.length = keep;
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

  /** Leaves out the patches that the Pi holds, so that an answer grows with what is new. */
  encode({ system, entries, ruleCounts }: Plan): Pick<PlanAnswer, "plan" | "serial"> {
    const encodePatch = ({ index, parts }: Patch): SentPatch | number => {
      if (sameParts(parts, this.sentParts[index])) return index;
      this.sentParts[index] = parts;
      return { index, parts };
    };
    const sent = entries.map((entry) => {
      if (entry.kind === "range") return { ...entry, patches: entry.patches.map(encodePatch) };
      const { pieces, ...message } = entry;
      return { ...message, text: joinPieces(pieces) };
    });
    return { plan: { system: joinPieces(system), entries: sent, ruleCounts }, serial: ++this.serial };
  }
}
