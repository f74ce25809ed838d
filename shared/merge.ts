/** How one stack file goes on top of another. It works on plain JSON, so a new field inherits with no code here. */
import type { Finding } from "./diagnostics.ts";
import { isRecord, type JsonPath, ownValue } from "./json.ts";
import { didYouMean } from "./suggest.ts";
import { quote } from "./text.ts";

export type Fields = Record<string, unknown>;

/** What these hold is the user's own data, so each value is replaced whole. */
const VALUE_FIELDS = ["parameters", "variables"];

export function idOf(entry: unknown): string | undefined {
  const id = ownValue(entry, "id");
  return typeof id === "string" ? id.trim() : undefined;
}

export function isEntryList(value: unknown): value is Fields[] {
  return Array.isArray(value) && value.every((entry) => idOf(entry) !== undefined);
}

/** Whether the list at this path adds to the inherited one. */
export function addsUp(path: JsonPath): boolean {
  return path.at(-1) === "deny" || path.join(".") === "lore.books";
}

/** Whether the object at this path holds values that are each replaced whole. */
export function holdsValues(path: JsonPath): boolean {
  return path.length === 1 && VALUE_FIELDS.includes(String(path[0]));
}

/** Objects merge by key, lists of entries by id, and `deny` lists and lorebooks add up. Any other value replaces the inherited one. */
export function merge(base: unknown, own: unknown, findings: Finding[], path: JsonPath = []): unknown {
  if (own === undefined) return base;
  if (addsUp(path) && Array.isArray(base) && Array.isArray(own))
    return [...new Set<unknown>([...(base as unknown[]), ...(own as unknown[])])];
  if (isEntryList(base) && isEntryList(own) && base.length) return mergeEntries(base, own, findings, path);
  if (!isRecord(base) || !isRecord(own)) return own;
  if (holdsValues(path)) return { ...base, ...own };
  const merged = (key: string): unknown => merge(ownValue(base, key), ownValue(own, key), findings, [...path, key]);
  return Object.fromEntries(Object.keys({ ...base, ...own }).map((key) => [key, merged(key)]));
}

function mergeEntries(base: Fields[], own: Fields[], findings: Finding[], path: JsonPath): Fields[] {
  const list = new Placement(base);
  const given = new Set<unknown>();
  for (const [index, entry] of own.entries()) {
    const id = idOf(entry) ?? "";
    const fail = (code: string, field: string, message: string): void =>
      void findings.push({ level: "error", code, path: [...path, index, field], message });
    const hint = (name: string): string => didYouMean(name, list.ids());
    const inherited = list.entries[list.indexOf(id)];
    const side = entry.before === undefined ? "after" : "before";
    const anchor = entry[side];
    if (given.has(id)) fail("duplicate-id", "id", `${quote(id)} is used twice. Give each its own id.`);
    given.add(id);
    if (typeof anchor === "string" && list.indexOf(anchor) < 0)
      fail("unknown-anchor", side, `There is no ${quote(anchor)} to go ${side}.${hint(anchor)}`);
    if (!inherited && path[0] === "items" && !["kind", "content", "file", "slot"].some((key) => key in entry)) {
      const remedy = hint(id) || ' A new item needs "kind".';
      fail("unknown-override", "id", `${quote(id)} is not inherited, so there is nothing to change.${remedy}`);
    }
    // A block has one text, wherever that is kept.
    const givesText = "content" in entry || "file" in entry;
    const kept = Object.entries(inherited ?? {}).filter(([key]) => !(givesText && ["content", "file"].includes(key)));
    list.put(merge(Object.fromEntries(kept), entry, findings, [...path, index]) as Fields, side, anchor);
  }
  return list.entries;
}

/** A list that takes entries where they ask to be. */
export class Placement<Entry extends Fields> {
  readonly entries: Entry[];
  /** What was last put after each id, so that entries with one anchor keep their order. */
  private readonly followers = new Map<unknown, unknown>();

  constructor(entries: Entry[]) {
    this.entries = [...entries];
  }

  ids(): string[] {
    return this.entries.flatMap((entry) => idOf(entry) ?? []);
  }

  indexOf(id: unknown): number {
    return id === undefined ? -1 : this.entries.findIndex((entry) => idOf(entry) === id);
  }

  /** With no anchor, a known id stays in place, a system item follows the last one, and any other goes at the end. */
  put(entry: Entry, side: "before" | "after", anchor: unknown): void {
    const { entries } = this;
    const known = this.indexOf(idOf(entry));
    if (anchor === idOf(entry) || this.indexOf(anchor) < 0) {
      const end = entry.role === "system" ? entries.findLastIndex(({ role }) => role === "system") + 1 : entries.length;
      entries.splice(known < 0 ? end : known, known < 0 ? 0 : 1, entry);
      return;
    }
    if (known >= 0) entries.splice(known, 1);
    const place = side === "before" ? this.indexOf(anchor) : this.indexOf(this.followers.get(anchor) ?? anchor) + 1;
    entries.splice(place, 0, entry);
    if (side === "after") this.followers.set(anchor, idOf(entry));
  }
}

/** As much of a path in `merged` as one of its files has, with that file's own indexes. */
export function pathIn(file: unknown, merged: unknown, [step, ...rest]: JsonPath): JsonPath {
  if (step === undefined) return [];
  if (typeof step === "string") {
    const value = ownValue(file, step);
    return value === undefined ? [] : [step, ...pathIn(value, ownValue(merged, step), rest)];
  }
  if (!Array.isArray(file) || !Array.isArray(merged)) return [];
  const wanted: unknown = merged[step];
  const index = file.findIndex((it) => it === wanted || (idOf(it) !== undefined && idOf(it) === idOf(wanted)));
  return index < 0 ? [] : [index, ...pathIn(file[index], wanted, rest)];
}
