import { ForgeError } from "../../shared/errors.ts";
import type { PiEvent, Trust } from "../../shared/pi-protocol.ts";
import { quote } from "../../shared/text.ts";
import { AttachedPi, type SessionInfo } from "./attached-pi.ts";

/** Who makes a call. A Pi says so in each request; any other caller holds the token by the user's own act. */
export interface Caller {
  trust: Trust;
  trusted: boolean;
  clientId?: string;
}

/** The Pis that are attached. One is dropped when its connection closes, however it ended. */
export class Sessions {
  private readonly attached = new Map<string, AttachedPi>();

  constructor(private readonly onChange: () => void) {}

  attach(clientId: string, trust: Trust, { sessionId, pid }: { sessionId: string; pid: number }): AttachedPi {
    this.attached.get(clientId)?.hangUp();
    this.attached.delete(clientId);
    const taken = new Set(this.all().map(({ info }) => info.id));
    let id = sessionId;
    for (let copy = 2; taken.has(id); copy++) id = `${sessionId}-${copy}`;
    const pi = new AttachedPi(clientId, trust, {
      id,
      pid,
      trusted: trust !== "none",
      activeStack: null,
      activeSelector: null,
      layers: [],
      armed: false,
    });
    this.attached.set(clientId, pi);
    this.onChange();
    return pi;
  }

  /** Returns false if the same client has attached again since. */
  detach(pi: AttachedPi): boolean {
    pi.hangUp();
    if (this.attached.get(pi.clientId) !== pi) return false;
    this.attached.delete(pi.clientId);
    this.onChange();
    return true;
  }

  update(pi: AttachedPi, changes: Partial<SessionInfo>): void {
    const before = JSON.stringify(pi.info);
    if (JSON.stringify(Object.assign(pi.info, changes)) !== before) this.onChange();
  }

  all(): AttachedPi[] {
    return [...this.attached.values()];
  }

  broadcast(event: PiEvent): void {
    for (const pi of this.attached.values()) pi.tell(event);
  }

  /** Another Pi's conversation may hold the project's stacks, so an untrusted Pi sees only itself. */
  visibleTo({ trusted, clientId }: Caller): AttachedPi[] {
    return this.all().filter((pi) => trusted || pi.clientId === clientId);
  }

  /** By the whole id, or by a start or end of it that only one has. */
  get(sessionId: string, caller: Caller): AttachedPi {
    const visible = this.visibleTo(caller);
    const partial = visible.filter(({ info }) => info.id.startsWith(sessionId) || info.id.endsWith(sessionId));
    const pi = visible.find(({ info }) => info.id === sessionId) ?? (partial.length === 1 ? partial[0] : undefined);
    if (pi) return pi;
    throw new ForgeError("NOT_FOUND", `${quote(sessionId)} does not name one attached Pi. pi-forge status lists them.`);
  }

  own(clientId: string | undefined): AttachedPi {
    const pi = this.attached.get(clientId ?? "");
    if (!pi) throw new ForgeError("PRECONDITION_FAILED", "This Pi is not attached to the daemon.");
    return pi;
  }
}
