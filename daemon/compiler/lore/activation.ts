import { entryTitle } from "../../../shared/lorebook.ts";
import { quote } from "../../../shared/text.ts";
import { runEachWithinLimit } from "../regex/time-limit.ts";
import { countTokens } from "../tokens.ts";
import type { Work } from "../work.ts";
import { type Hit, oneOfEachGroup } from "./groups.ts";
import type { Match, Scan } from "./scan.ts";
import type { Entry, Shelf } from "./shelf.ts";
import type { Timers } from "./timers.ts";

export interface Activated extends Hit {
  /** The content, with its macros expanded. */
  text: string;
  tokens: number;
  isCut: boolean;
}

export interface Circumstances {
  shelf: Shelf;
  scan: Scan;
  timers: Timers;
  budget: number;
  random: () => number;
  /** Whether the entry is meant for this character and this kind of turn. */
  applies(entry: Entry): boolean;
  expand(entry: Entry): Work<string>;
}

/** One turn's passes over the entries, each of which may wake more with its text. */
export class Activation {
  private readonly activated: Activated[] = [];
  /** Entries that the turn has a reason to look at, and has not yet decided on. */
  private readonly awake = new Set<Entry>();
  private readonly woken = new Set<Entry>();
  private readonly filledGroups = new Set<string>();
  private tokens = 0;
  private isFull = false;

  constructor(private readonly turn: Circumstances) {}

  /** `mentioned` are the entries that have a key in the scanned text. */
  *run(mentioned: Entry[]): Work<Activated[]> {
    const { shelf, scan, timers, random } = this.turn;
    this.wake([...shelf.unindexed, ...timers.running.sticky.keys(), ...mentioned]);
    let opened = 0;
    for (let pass = 1; opened < Math.max(shelf.levels.length, 1); pass++) {
      const hits = this.hitsOf(pass, shelf.levels[opened] ?? 0);
      const admitted = yield* this.admit(oneOfEachGroup(hits, this.filledGroups, random));
      if (this.isFull) break;
      const feeding = admitted.filter(({ entry }) => shelf.settings.recursive && !entry.preventRecursion);
      if (feeding.length) this.wake(scan.add(feeding.map(({ text }) => text).join("\n")));
      else opened++;
    }
    return this.activated;
  }

  private wake(entries: Entry[]): void {
    for (const entry of entries) {
      if (!this.woken.has(entry) && this.turn.applies(entry) && !this.turn.timers.blocks(entry)) this.awake.add(entry);
      this.woken.add(entry);
    }
  }

  private hitsOf(pass: number, level: number): Hit[] {
    const { timers, shelf } = this.turn;
    const isDue = ({ delayUntilRecursion, excludeRecursion }: Entry): boolean =>
      pass === 1
        ? !delayUntilRecursion
        : delayUntilRecursion <= level && !(excludeRecursion && shelf.settings.recursive);
    const candidates = [...this.awake].filter((entry) => timers.isSticky(entry) || isDue(entry));
    const hits: Hit[] = [];
    for (const [entry, { holds, keys, score }] of this.matchAll(candidates)) {
      const standing = timers.isSticky(entry) ? "sticky" : entry.isForced ? "forced" : entry.constant && "constant";
      if (standing) hits.push({ entry, cause: standing, keys: [], score, pass });
      else if (holds) hits.push({ entry, cause: "key", keys, score, pass });
    }
    const priority = ({ cause }: Hit): number => Number(cause === "sticky");
    return hits.sort((a, b) => priority(b) - priority(a) || a.entry.rank - b.entry.rank);
  }

  private matchAll(entries: Entry[]): Map<Entry, Match> {
    const { scan } = this.turn;
    const matches = new Map<Entry, Match>();
    const match = (entry: Entry): void => void matches.set(entry, scan.match(entry));
    const { plain = [], patterned = [] } = Object.groupBy(entries, (entry) =>
      scan.hasPatterns(entry) ? "patterned" : "plain",
    );
    plain.forEach(match);
    const nameOf = (entry: Entry): string =>
      `A regex key of ${quote(entryTitle(entry))} in the lorebook "${entry.book}"`;
    runEachWithinLimit(patterned, scan.chars, match, nameOf);
    return matches;
  }

  /** Chance, and then the budget. The first entry that does not fit shuts out all later ones, however small. */
  private *admit(hits: Hit[]): Work<Activated[]> {
    const { budget, random } = this.turn;
    const admitted: Activated[] = [];
    for (const hit of hits) {
      const { entry, cause } = hit;
      this.awake.delete(entry);
      if (entry.useProbability && cause !== "sticky" && random() * 100 >= entry.probability) continue;
      // An entry that has no chance to fit sets no variables.
      const text = this.isFull && !entry.ignoreBudget ? entry.content : yield* this.turn.expand(entry);
      const tokens = countTokens(text);
      this.tokens += tokens;
      this.isFull ||= !entry.ignoreBudget && this.tokens >= budget;
      const activated = { ...hit, text, tokens, isCut: this.isFull && !entry.ignoreBudget };
      this.activated.push(activated);
      if (activated.isCut) continue;
      admitted.push(activated);
      for (const group of entry.groups) this.filledGroups.add(group);
    }
    return admitted;
  }
}
