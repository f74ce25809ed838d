import { createHash } from "node:crypto";
import { CARD_SWITCHES, type CardSwitch, LORE_DEFAULTS, type LoreEntry } from "../../../shared/lorebook.ts";
import type { Stack } from "../../../shared/stack-schema.ts";
import { mayHoldMacros } from "../../../shared/text.ts";
import { type Key, KeyIndex, readKey } from "./keys.ts";

const DECORATORS = /^(?:@@.*(?:\r?\n|$))+/;

/** An enabled entry, with the stack's settings filled in. */
export interface Entry extends LoreEntry {
  book: string;
  /** Earlier entries are tried first, and so are the last to be cut. */
  rank: number;
  scanDepth: number;
  caseSensitive: boolean;
  matchWholeWords: boolean;
  useGroupScoring: boolean;
  isForced: boolean;
  primary: Key[];
  secondary: Key[];
  groups: string[];
  cardTexts: CardSwitch[];
  /** Set if the entry has timers. */
  digest?: string;
}

/** All of a stack's entries, ready for any turn. */
export interface Shelf {
  settings: typeof LORE_DEFAULTS;
  /** The entries that may fire though the text has none of their keys as written. */
  unindexed: Entry[];
  index: KeyIndex<{ entry: Entry; key: Key }>;
  byDigest: Map<string, Entry>;
  /** The keys that have macros, as written. */
  macroKeys: Set<string>;
  /** The texts of the card that an entry scans. */
  cardTexts: CardSwitch[];
  /** The levels of `delayUntilRecursion` that are in use, lowest first. */
  levels: number[];
  /** The most messages that an entry scans. */
  scanDepth: number;
}

export function isIndexed({ written, pattern }: Key): boolean {
  return !pattern && !mayHoldMacros(written);
}

const shelves = new WeakMap<Stack, Shelf>();

/** Built once for as long as its stack is loaded. */
export function shelfOf(stack: Stack): Shelf {
  const shelf = shelves.get(stack) ?? buildShelf(stack);
  shelves.set(stack, shelf);
  return shelf;
}

function buildShelf({ lore, $lorebooks: lorebooks = [] }: Stack): Shelf {
  const settings = { ...LORE_DEFAULTS, ...lore };
  const isOwn = (book: string): number => Number(book === lore?.characterBook);
  const stored = lorebooks
    .flatMap(({ name: book, entries }) => entries.map((entry) => ({ book, entry })))
    .sort((a, b) => isOwn(b.book) - isOwn(a.book) || b.entry.order - a.entry.order);
  const levels = [...new Set(stored.flatMap(({ entry }) => entry.delayUntilRecursion || []))].sort((a, b) => a - b);
  const shelf: Shelf = {
    settings,
    unindexed: [],
    index: new KeyIndex(),
    byDigest: new Map(),
    macroKeys: new Set(),
    cardTexts: CARD_SWITCHES.filter((name) => stored.some(({ entry }) => entry[name])),
    levels,
    scanDepth: 0,
  };
  for (const [rank, { book, entry: fields }] of stored.entries()) {
    const entry = prepare(fields, book, rank, settings);
    if (!entry) continue;
    if (entry.constant || entry.isForced || !entry.primary.every(isIndexed)) shelf.unindexed.push(entry);
    for (const key of [...entry.primary, ...entry.secondary]) {
      if (mayHoldMacros(key.written)) shelf.macroKeys.add(key.written);
      else if (key.text && !key.pattern) shelf.index.add(key.text, { entry, key });
    }
    if (entry.digest) shelf.byDigest.set(entry.digest, entry);
    shelf.scanDepth = Math.max(shelf.scanDepth, entry.scanDepth);
  }
  return shelf;
}

function prepare(stored: LoreEntry, book: string, rank: number, settings: Shelf["settings"]): Entry | undefined {
  const heading = DECORATORS.exec(stored.content)?.[0] ?? "";
  const decorators = heading.split(/\r?\n/);
  const isForced = decorators.includes("@@activate");
  if (stored.disable || (!isForced && decorators.includes("@@dont_activate"))) return undefined;
  const hasTimers = stored.sticky > 0 || stored.cooldown > 0;
  return {
    ...stored,
    book,
    rank,
    content: stored.content.slice(heading.length),
    scanDepth: stored.scanDepth ?? settings.scanDepth,
    caseSensitive: stored.caseSensitive ?? settings.caseSensitive,
    matchWholeWords: stored.matchWholeWords ?? settings.matchWholeWords,
    useGroupScoring: stored.useGroupScoring ?? settings.useGroupScoring,
    isForced,
    primary: stored.key.map((key) => readKey(key)),
    secondary: stored.keysecondary.map((key) => readKey(key)),
    groups: stored.group.split(",").flatMap((name) => name.trim() || []),
    cardTexts: CARD_SWITCHES.filter((name) => stored[name]),
    digest: hasTimers ? digestOf([book, stored]) : undefined,
  };
}

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}
