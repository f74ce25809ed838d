/** What lore remembers between turns, and what it tells of one. */
import { countOf, listOf, quote, shorten, table } from "./text.ts";

/** Stored in Pi's session, so later releases must read this shape. It counts the chat's messages. */
export interface LoreTimer {
  /** A digest of the entry, so that an edit detaches its timers. */
  entry: string;
  kind: "sticky" | "cooldown";
  /** A chat that is no longer than this has gone back to before the timer. */
  from: number;
  until: number;
}

/** What a branch knows, beyond the messages that it sends. */
export interface LoreMemory {
  timers: LoreTimer[];
  /** How many of the chat's messages a compaction has replaced. */
  compacted: number;
}

export interface FiredEntry {
  book: string;
  uid: string;
  title: string;
  cause: "key" | "constant" | "sticky" | "forced";
  /** The primary key that matched, and the secondary ones. */
  keys: string[];
  /** From the second pass on, other entries' text is scanned too. */
  pass: number;
  /** `unplaced`: no slot or macro of the stack prints its position. */
  outcome: "sent" | "cut" | "unplaced" | "empty";
  tokens: number;
}

export interface LoreReport {
  budget?: number;
  /** In the order in which they fired. */
  entries: FiredEntry[];
}

const CAUSES = { constant: "constant", sticky: "still sticky", forced: "@@activate" };
const OUTCOMES = { sent: "sent", cut: "cut by the budget", unplaced: "not sent: no slot", empty: "empty" };
const TITLE_CHARS = 40;
const NAMED_IN_A_LINE = 8;

function causeText({ cause, keys, pass }: FiredEntry): string {
  const why = cause === "key" ? `key ${keys.map(quote).join(" + ")}` : CAUSES[cause];
  return pass > 1 ? `${why}, pass ${pass}` : why;
}

/** A row for each entry. */
export function loreTable({ budget, entries }: LoreReport): string {
  const rows = entries.map((entry) => [
    `${entry.book}: ${shorten(entry.title, TITLE_CHARS)}`,
    causeText(entry),
    countOf(entry.tokens, "token"),
    OUTCOMES[entry.outcome],
  ]);
  const used = entries.reduce((sum, { outcome, tokens }) => sum + (outcome === "cut" ? 0 : tokens), 0);
  const total = budget === undefined ? [] : [`${used} of a budget of ${countOf(budget, "token")}.`];
  return [rows.length ? table(rows) : "No entry fired.", ...total].join("\n");
}

/** A line for each outcome. */
export function loreLines({ entries }: LoreReport): string[] {
  return [...Map.groupBy(entries, ({ outcome }) => outcome)].map(([outcome, group]) => {
    const named = group.slice(0, NAMED_IN_A_LINE);
    const names = named.map((entry) => `${shorten(entry.title, TITLE_CHARS)} (${causeText(entry)})`);
    const others = group.length > named.length ? [`${group.length - named.length} more`] : [];
    return `Lore ${OUTCOMES[outcome]}: ${listOf([...names, ...others], "and")}`;
  });
}
