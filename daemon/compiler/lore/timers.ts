import type { LoreTimer } from "../../../shared/lore.ts";
import type { Entry, Shelf } from "./shelf.ts";

/** The timers that run in one turn. */
export class Timers {
  readonly running = { sticky: new Map<Entry, LoreTimer>(), cooldown: new Map<Entry, LoreTimer>() };
  /** Of entries that are disabled, edited or in another stack. They count again if the entry returns in time. */
  private readonly detached: LoreTimer[] = [];

  /** `now` is the number of the chat's messages. */
  constructor(
    stored: LoreTimer[],
    { byDigest }: Shelf,
    private readonly now: number,
  ) {
    const unstuck: Entry[] = [];
    for (const timer of stored.filter(({ from }) => from < now)) {
      const entry = byDigest.get(timer.entry);
      if (now >= timer.until) unstuck.push(...(entry && timer.kind === "sticky" ? [entry] : []));
      else if (entry) this.running[timer.kind].set(entry, timer);
      else this.detached.push(timer);
    }
    // This cooldown follows from an earlier turn, so it outlasts a second try at the present one.
    for (const entry of unstuck) this.set("cooldown", entry, now - 1);
  }

  isSticky(entry: Entry): boolean {
    return this.running.sticky.has(entry);
  }

  blocks(entry: Entry): boolean {
    return this.now < entry.delay || (this.running.cooldown.has(entry) && !this.isSticky(entry));
  }

  /** The timers to store, once these entries have fired. A further hit extends nothing. */
  after(fired: Entry[]): LoreTimer[] {
    for (const kind of ["sticky", "cooldown"] as const) {
      for (const entry of fired) if (!this.running[kind].has(entry)) this.set(kind, entry, this.now);
    }
    return [...this.detached, ...this.running.sticky.values(), ...this.running.cooldown.values()];
  }

  private set(kind: LoreTimer["kind"], entry: Entry, from: number): void {
    if (entry.digest && entry[kind] > 0)
      this.running[kind].set(entry, { entry: entry.digest, kind, from, until: this.now + entry[kind] });
  }
}
