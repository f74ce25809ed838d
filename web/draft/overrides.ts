/** The forms show a stack merged with its parents. This turns an edit of that into the least edit of its own file. */
import type { Finding } from "../../shared/diagnostics.ts";
import { isRecord, type JsonPath, ownValue, sameJson } from "../../shared/json.ts";
import { formerIndex } from "../../shared/jsonc-edit.ts";
import { addsUp, type Fields, holdsValues, idOf, isEntryList, merge } from "../../shared/merge.ts";
import type { Heritage } from "../../shared/origins.ts";
import { mayHoldMacros } from "../../shared/text.ts";

export type OwnEdit = [path: JsonPath, value: unknown, unset?: unknown];

const LISTS: JsonPath[] = [["items"], ["regex", "rules"]];
/** For any other text, an empty one is no value. */
const MAY_BE_EMPTY: unknown[] = ["content", "name", "replace", "flags", "instructions", "mergeSeparator"];

export function valueAt(root: unknown, path: JsonPath): unknown {
  return path.reduce(
    (owner, step) => (Array.isArray(owner) ? (owner[Number(step)] as unknown) : ownValue(owner, String(step))),
    root,
  );
}

export function entriesAt(root: unknown, path: JsonPath): Fields[] {
  const list = valueAt(root, path);
  return isEntryList(list) ? list : [];
}

function without(entry: Fields, ...keys: string[]): Fields {
  const copy = { ...entry };
  for (const key of keys) delete copy[key];
  return copy;
}

/** What the parents say, with the text of each of their files in its block. */
export function inheritedFields({ fields, texts }: Heritage): Fields {
  const items = entriesAt(fields, ["items"]).map((item) => {
    const content = ownValue(texts, idOf(item) ?? "");
    if (typeof content !== "string") return item;
    return { ...(mayHoldMacros(content) && { template: false }), ...without(item, "file"), content };
  });
  return { ...fields, items };
}

/** What a file must say to get `value` on top of `base`. Undefined if it need say nothing. */
function difference(base: unknown, value: unknown, path: JsonPath): unknown {
  if (sameJson(base, value)) return undefined;
  if (addsUp(path) && Array.isArray(base) && Array.isArray(value)) {
    const added = value.filter((entry) => !base.includes(entry));
    return added.length ? added : undefined;
  }
  if (!isRecord(base) || !isRecord(value) || holdsValues(path.slice(0, -1))) return value;
  const changed = Object.entries(value)
    .map(([key, inner]) => [key, difference(ownValue(base, key), inner, [...path, key])] as const)
    .filter(([, inner]) => inner !== undefined);
  return changed.length ? Object.fromEntries(changed) : undefined;
}

/** A key cannot be taken away from a parent, so its default is spelt out. */
function override(base: unknown, [path, value, unset]: OwnEdit): OwnEdit {
  if (base === undefined) return [path, value, unset];
  const blank = unset === "" && !MAY_BE_EMPTY.includes(path.at(-1)) ? undefined : unset;
  return [path, difference(base, value ?? blank, path)];
}

/** The file's entries, with the `before` and `after` that give this order. It tries to change just one. */
function ordered(base: Fields[], own: Fields[], order: string[], suspects: string[]): Fields[] {
  const isInherited = (id?: string): boolean => base.some((entry) => idOf(entry) === id);
  const anchored = (id: string, anchor: Fields): Fields => ({
    ...without(own.find((entry) => idOf(entry) === id) ?? { id }, "before", "after"),
    ...anchor,
  });
  const candidates = suspects.flatMap((id) => {
    const [place, index] = [order.indexOf(id), own.findIndex((entry) => idOf(entry) === id)];
    return [{}, { after: order[place - 1] }, { before: order[place + 1] }].map((anchor) => {
      const entry = anchored(id, anchor);
      const entries = Object.keys(entry).length > 1 ? [entry] : [];
      return own.toSpliced(index < 0 ? own.length : index, 1, ...entries);
    });
  });
  const fits = (list: Fields[]): boolean => {
    const findings: Finding[] = [];
    return sameJson((merge(base, list, findings) as Fields[]).map(idOf), order) && !findings.length;
  };
  const least = [...candidates, own]
    .filter(fits)
    .toSorted((a, b) => JSON.stringify(a).length - JSON.stringify(b).length);
  if (least[0]) return least[0];

  const moves = (id: string): boolean =>
    !isInherited(id) ||
    suspects.includes(id) ||
    own.some((entry) => idOf(entry) === id && (entry.before ?? entry.after));
  const first = base.map(idOf).find((id) => id !== order[0]);
  return order.flatMap((id, place): Fields[] =>
    moves(id)
      ? [anchored(id, place ? { after: order[place - 1] } : { before: first })]
      : own.filter((entry) => idOf(entry) === id),
  );
}

function listEdit(base: Fields[], own: Fields[], shown: Fields[], wanted: Fields[]): Fields[] {
  const idsOf = (list: Fields[]): string[] => list.flatMap((entry) => idOf(entry) ?? []);
  const [before, order] = [idsOf(shown), idsOf(wanted)];
  const added = wanted.filter((entry) => !before.includes(idOf(entry) ?? ""));
  const kept = own.filter((entry) => order.includes(idOf(entry) ?? ""));
  const changed = order.findIndex((id, place) => id !== before[place]);
  const suspects = [order[changed] ?? [], before[changed] ?? []].flat().filter((id) => order.includes(id));
  return ordered(base, [...kept, ...added.map((entry) => without(entry, "before", "after"))], order, suspects);
}

/** `path` is one in `shown`, which is `own` on top of `inherited`. The edits are to be made in their order. */
export function ownEdits(inherited: Fields, own: Fields, shown: Fields, [path, value, unset]: OwnEdit): OwnEdit[] {
  const list = LISTS.find((at) => at.every((step, depth) => step === path[depth]));
  if (!list) return [override(valueAt(inherited, path), [path, value, unset])];
  const [base, mine, all] = [entriesAt(inherited, list), entriesAt(own, list), entriesAt(shown, list)];
  if (!base.length) return [[path, value, unset]];
  const [place, ...rest] = path.slice(list.length);
  if (place === undefined) return [[list, listEdit(base, mine, all, value as Fields[]), []]];

  const id = idOf(all[Number(place)]);
  const [parent, known] = [base.find((entry) => idOf(entry) === id), mine.findIndex((entry) => idOf(entry) === id)];
  const at = [...list, known < 0 ? mine.length : known];
  if (!parent) {
    const follows = (entry: Fields, index: number): OwnEdit[] =>
      ["before", "after"].flatMap((side): OwnEdit[] => (entry[side] === id ? [[[...list, index, side], value]] : []));
    return [[[...at, ...rest], value, unset], ...(sameJson(rest, ["id"]) ? mine.flatMap(follows) : [])];
  }
  const [, change, blank] = override(valueAt(parent, rest), [rest, value, unset]);
  const edit: OwnEdit = rest.length ? [[...at, ...rest], change, blank] : [at, { id, ...(change as Fields) }];
  // Switching an item off and on again leaves no trace.
  const isUndone =
    rest[0] === "enabled" &&
    formerIndex(mine[known]) === undefined &&
    sameJson(value, parent.enabled ?? true) &&
    sameJson(without(mine[known] ?? {}, "enabled"), { id });
  if (isUndone) return [[list, mine.toSpliced(known, 1), []]];
  return known < 0 ? [[list, [...mine, { id }]], edit] : [edit];
}
