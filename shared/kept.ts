/** Kept messages are stored in Pi's session, so later releases must read these shapes. */

/** A message of the conversation, in a way that holds across resumes, forks and compaction. */
export interface Anchor {
  role: string;
  timestamp?: number;
  /** How many earlier messages have the same role and timestamp. */
  twins?: number;
}

/** An item's output of one turn, which stays in the conversation. The rules run on it anew at each request. */
export interface KeptMessage {
  itemId: string;
  role: "user" | "assistant" | "custom";
  text: string;
  /** The message that opened its turn, or the tool result that called for it. It follows that, or stands `before` another. */
  turn: Anchor;
  before?: Anchor;
  /** It reprints the opening message, and stands in its place. */
  replaces?: boolean;
  /** The user's message that it prints, with a digest of those words. It holds only while they would be sent so. */
  quotes?: Anchor & { digest: string };
  /** Copies of one turn and one stretch may merge. */
  stretch: number;
  /** The keys of the history rules that had already run on what it prints. */
  coveredBy?: string[];
  /** A greeting that the user chose in place of the enabled ones. */
  picked?: boolean;
}

/** The `turn` of a greeting, which comes before every message. */
export const START: Anchor = { role: "start" };

export function isGreeting({ turn }: KeptMessage): boolean {
  return turn.role === START.role;
}
