import type { FiredEntry } from "../../../shared/lore.ts";
import { entryTitle, type LoreEntry } from "../../../shared/lorebook.ts";
import type { RenderedItem } from "../../../shared/plan.ts";
import type { Item, Stack } from "../../../shared/stack-schema.ts";
import type { Activated } from "./activation.ts";

type Spot = Pick<LoreEntry, "depth" | "role">;

/** Where SillyTavern has the author's note. */
const NOTE: Spot = { depth: 4, role: "system" };
/** That of a preset's in-chat prompts of the usual order, whose message lore shares. */
const DEPTH_ORDER = { assistant: 100, user: 100.1, system: 100.2 };

/** A turn's entries, for the slots and macros that print them. */
export class TurnLore {
  /** By descending order, and ties as they fired. */
  private readonly sendable: Activated[];
  private readonly printed = new Set<Activated>();

  constructor(private readonly activated: Activated[] = []) {
    this.sendable = activated.filter(({ isCut, text }) => !isCut && text).sort((a, b) => b.entry.order - a.entry.order);
  }

  /** The texts at a position, in the order in which they are sent. */
  take(position: LoreEntry["position"], wanted: (entry: LoreEntry) => boolean = () => true): string[] {
    const taken = this.sendable.filter(({ entry }) => entry.position === position && wanted(entry));
    for (const activated of taken) this.printed.add(activated);
    const texts = taken.map(({ text }) => text);
    return position === "outlet" || position === "before-examples" ? texts : texts.reverse();
  }

  outlet(name: string): string {
    return this.take("outlet", ({ outletName }) => name !== "" && outletName === name).join("\n");
  }

  /** The entries that stand in the history, as items of this turn alone. `note` is the author's note. */
  inHistory(stack: Stack, note = ""): { item: Item; output: RenderedItem }[] {
    const [above, below] = [this.take("above-note"), this.take("below-note")].map((texts) => texts.join("\n"));
    const noteText = [above, note, below].join("\n");
    const deep = this.sendable.map(({ entry }) => entry).filter(({ position }) => position === "depth");
    const spots = new Map(deep.map(({ depth, role }) => [`(lore at depth ${depth}, ${role})`, { depth, role }]));
    const messages = [...spots].map(([id, spot]) => {
      const texts = this.take("depth", ({ depth, role }) => depth === spot.depth && role === spot.role);
      return { id, ...spot, text: texts.join("\n") };
    });
    const squashes = stack.items.some(({ squash }) => squash);
    return [{ id: "(author's note)", ...NOTE, text: noteText }, ...messages]
      .filter(({ text }) => text.trim())
      .map(({ id, depth, role, text }) => ({
        item: {
          kind: "block",
          id,
          enabled: true,
          role: role === "system" ? "user" : role,
          depth,
          depthOrder: DEPTH_ORDER[role],
          squash: squashes && role === "system",
        },
        output: { itemId: id, pieces: [{ text: text.trim(), itemId: id }] },
      }));
  }

  /** Complete once all items have rendered. */
  fired(): FiredEntry[] {
    return this.activated.map((activated) => {
      const { entry, cause, keys, pass, tokens, isCut, text } = activated;
      const outcome = isCut ? "cut" : !text ? "empty" : this.printed.has(activated) ? "sent" : "unplaced";
      return { book: entry.book, uid: entry.uid, title: entryTitle(entry), cause, keys, pass, outcome, tokens };
    });
  }
}
