import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TurnPlace } from "../../shared/conversation.ts";
import type { ActiveStack, RequestKind } from "../../shared/pi-protocol.ts";
import type { Message } from "../host.ts";
import { blocksOf, isSent } from "./outline.ts";

/** Where a stored message is in a request. Other extensions may have added look-alikes, or edited it. */
function locate(stored: Message | undefined, messages: Message[]): number {
  if (!stored) return -1;
  const isAsOld = ({ role, timestamp }: Message): boolean => role === stored.role && timestamp === stored.timestamp;
  const saysTheSame = (message: Message): boolean =>
    message.role === stored.role && isDeepStrictEqual(blocksOf(message), blocksOf(stored));
  // Pi dates an extension's message anew when it stores it.
  const mayBeRedated = ({ timestamp }: Message): boolean => stored.role === "custom" && timestamp > stored.timestamp;
  const isUnedited = (message: Message): boolean => (isAsOld(message) || mayBeRedated(message)) && saysTheSame(message);
  for (const matches of [isUnedited, isAsOld]) {
    const index = messages.findLastIndex(matches);
    if (index >= 0) return index;
  }
  // So may another extension, to any date.
  return stored.role === "custom" ? messages.findLastIndex(saysTheSame) : -1;
}

/** One turn: a message, and the requests until it is answered. It goes by what the session stores, and by nothing else. */
export class Turn {
  /** The output of the turn's macros, which a restarted daemon needs back. */
  rendered?: string;
  isSwipe = false;
  private opening?: Message;
  private readonly replies: Message[] = [];
  private repliesAtLastRequest?: number;

  constructor(
    readonly resolving: Promise<ActiveStack | undefined>,
    /** The daemon has yet to confirm the stack. */
    public isPresumed: boolean,
    /** The earlier stack, until this turn's is known. */
    public stack?: ActiveStack,
  ) {
    resolving.catch(() => undefined);
  }

  get hasBegun(): boolean {
    return this.repliesAtLastRequest !== undefined;
  }

  /** The same turn, on the stack that is really in force. */
  again(resolving: Promise<ActiveStack | undefined>): Turn {
    return Object.assign(new Turn(resolving, false, this.stack), { opening: this.opening, isSwipe: this.isSwipe });
  }

  note(message: Message): void {
    if (message.role === "assistant" && isSent(message)) this.replies.push(message);
    if (message.role === "user" || (message.role === "custom" && !this.opening)) this.opening = message;
  }

  nextRequest(): RequestKind {
    const kind = !this.hasBegun ? "first" : this.replies.length === this.repliesAtLastRequest ? "retry" : "follow-up";
    this.repliesAtLastRequest = this.replies.length;
    return kind;
  }

  /** Compaction can swallow the start of a long turn. Its summary then stands for it. */
  placeIn(messages: Message[], session: ExtensionContext["sessionManager"]): TurnPlace {
    let entry = session.getLeafEntry();
    let isCompacted = false;
    while (entry && !(entry.type === "message" && entry.message.role === "user")) {
      isCompacted ||= entry.type === "compaction";
      entry = session.getEntry(entry.parentId ?? "");
    }
    let lastUser = locate(entry?.type === "message" ? entry.message : undefined, messages);
    const firstReply = this.replies.find((reply) => locate(reply, messages) >= 0);
    const end = firstReply ? locate(firstReply, messages) : messages.length;
    // An extension may have made the message anew.
    if (lastUser < 0 && entry && !isCompacted)
      lastUser = messages.slice(0, end).findLastIndex(({ role }) => role === "user");
    const opening = this.opening?.role === "custom" ? locate(this.opening, messages.slice(0, end)) : lastUser;
    return { opening, lastUser, end };
  }
}
