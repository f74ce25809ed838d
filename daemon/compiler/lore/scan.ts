import type { CardSwitch } from "../../../shared/lorebook.ts";
import { holdsKey, type Key, type Searched } from "./keys.ts";
import { type Entry, isIndexed, type Shelf } from "./shelf.ts";

/** SillyTavern puts this before each text, so that a pattern can find where one starts. */
const MARK = "\x01";

/** A message at its depth, a text of the card, or what one pass has activated. */
interface Segment extends Searched {
  depth?: number;
  card?: CardSwitch;
}

export interface Match {
  /** The keys are as the entry wants them. */
  holds: boolean;
  /** The first primary key that was found, and then the secondary ones. */
  keys: string[];
  /** What group scoring compares. */
  score: number;
}

function sees({ scanDepth, cardTexts }: Entry, { depth = 0, card }: Segment): boolean {
  return depth < scanDepth && (!card || cardTexts.includes(card));
}

/** The text that is scanned in one turn. It only grows. */
export class Scan {
  chars = 0;
  private readonly segments: Segment[] = [];
  /** Where the index has seen each key. */
  private readonly sightings = new Map<Key, Segment[]>();
  /** The whole text, by what an entry sees of it. */
  private readonly joined = new Map<string, string>();

  constructor(
    private readonly index: Shelf["index"],
    /** Keys with their macros expanded, by their text as written. */
    private readonly expanded: Map<string, Key>,
  ) {}

  /** Returns the entries that have a key in the text. */
  add(text: string, origin: Pick<Segment, "depth" | "card"> = {}): Entry[] {
    const segment = { ...origin, text, lowercase: text.toLowerCase() };
    this.segments.push(segment);
    this.chars += text.length;
    this.joined.clear();
    return this.index.search(text).map(({ entry, key }) => {
      this.sightings.set(key, [...(this.sightings.get(key) ?? []), segment]);
      return entry;
    });
  }

  hasPatterns({ primary, secondary }: Entry): boolean {
    const isPattern = (key: Key): boolean => (this.expanded.get(key.written) ?? key).pattern !== undefined;
    return primary.some(isPattern) || secondary.some(isPattern);
  }

  match(entry: Entry): Match {
    const found = (keys: Key[]): string[] => keys.filter((key) => this.finds(key, entry)).map(({ written }) => written);
    const [primary, secondary] = [found(entry.primary), found(entry.secondary)];
    const [hasAny, hasAll] = [secondary.length > 0, secondary.length === entry.secondary.length];
    const logic = entry.selectiveLogic;
    const isSelective = entry.selective && entry.secondary.length > 0;
    const isMet = { any: hasAny, "not-all": !hasAll, none: !hasAny, all: hasAll }[logic];
    const counted = logic === "any" || (logic === "all" && hasAll) ? secondary : [];
    return {
      holds: primary.length > 0 && (isMet || !isSelective),
      keys: [...primary.slice(0, 1), ...(isSelective ? counted : [])],
      score: entry.primary.length ? primary.length + counted.length : 0,
    };
  }

  private finds(key: Key, entry: Entry): boolean {
    const { text, pattern } = this.expanded.get(key.written) ?? key;
    if (!text || entry.scanDepth <= 0) return false;
    // Unlike test(), search() keeps no position between calls.
    if (pattern) return this.textFor(entry).search(pattern) >= 0;
    const segments = isIndexed(key) ? (this.sightings.get(key) ?? []) : this.segments;
    return segments.some((segment) => sees(entry, segment) && holdsKey(segment, text, entry));
  }

  private textFor(entry: Entry): string {
    const view = `${entry.scanDepth} ${entry.cardTexts.join()}`;
    const text =
      this.joined.get(view) ??
      this.segments.flatMap((segment) => (sees(entry, segment) ? MARK + segment.text : [])).join("\n");
    this.joined.set(view, text);
    return text;
  }
}
