import { type Component, computed, reactive } from "vue";
import type { Level } from "../../shared/diagnostics.ts";
import type { JsonPath } from "../../shared/json.ts";
import { type Fields, idOf } from "../../shared/merge.ts";
import type { EntryOrigin } from "../../shared/origins.ts";
import { entriesAt } from "../draft/overrides.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { useNavigation } from "../shell/navigation.ts";
import { moveFocus } from "../ui/focus.ts";
import { freeName } from "./free-name.ts";

/** What items and rules have in common. */
export interface Listed {
  id: string;
  name?: string;
  enabled?: boolean;
}

export interface Entry<Value> {
  /** The id, made unique where a draft repeats one or leaves one out. */
  key: string;
  index: number;
  path: JsonPath;
  value: Value;
  /** Present if a parent has it. */
  origin?: EntryOrigin;
  isOverridden?: boolean;
  /** An inherited entry is edited only once it is overridden, and a package's never. */
  isLocked?: boolean;
}

/** What a list shows of an entry. All plain values, so that a row is drawn again only when it has changed. */
export interface RowLook {
  label: string;
  tag: string;
  tone: string;
  /** A heading goes above each run of rows of one group. */
  group?: string;
  /** Sets a row apart from the usual kind. */
  icon?: Component;
  note?: string;
  origin?: string;
  count?: number;
  level?: Level;
}

export interface EntryList<Value> {
  readonly entries: Entry<Value>[];
  readonly selected: Entry<Value> | undefined;
  select(key: string): void;
  /** Inserts after the selected entry, under a free id. */
  add(value: Value): void;
  remove(entry: Entry<Value>): void;
  move(entry: Entry<Value>, to: number): void;
  toggle(entry: Entry<Value>): void;
  refuseId(id: string): string | undefined;
  rename(id: string): void;
  override(entry: Entry<Value>): void;
  revert(entry: Entry<Value>): void;
}

export function entriesOf<Value extends Listed>(values: Value[], path: JsonPath, noun: string): Entry<Value>[] {
  const keys = new Set<string>();
  return values.map((value, index) => {
    const key = freeName(String(value.id ?? `${noun}-${index + 1}`).trim(), keys);
    keys.add(key);
    return { key, index, path: [...path, index], value };
  });
}

/** The draft's items or rules as an ordered list with a selection. */
export function useEntries<Value extends Listed>(
  noun: "item" | "rule",
  path: JsonPath,
  values: () => Value[],
  /** Makes a new entry that shares nothing with the one that it was copied from. */
  detached = (value: Value): Value => value,
): EntryList<Value> {
  const draft = useDraft();
  const navigation = useNavigation();
  const own = (): Fields[] => entriesAt(draft.own, path);
  const entries = computed(() => {
    const all = entriesOf(values(), path, noun);
    if (draft.isReadOnly) return all.map((entry): Entry<Value> => ({ ...entry, isLocked: true }));
    if (!draft.heritage) return all;
    const origins = new Map(draft.heritage.origins[`${noun}s`].map((origin) => [origin.id, origin]));
    const ownIds = new Set(own().map(idOf));
    return all.map((entry): Entry<Value> => ({
      ...entry,
      origin: origins.get(entry.key),
      isOverridden: ownIds.has(entry.key),
      isLocked: !ownIds.has(entry.key),
    }));
  });
  const selected = computed(() => entries.value.find(({ key }) => key === navigation.place[noun]) ?? entries.value[0]);
  const select = (key?: string): void => navigation.go({ [noun]: key });

  return reactive({
    entries,
    selected,
    select,

    add(value: Value): void {
      const taken = entries.value.map(({ key }) => key);
      const id = freeName(value.id, taken);
      draft.set(path, values().toSpliced((selected.value?.index ?? -1) + 1, 0, { ...detached(value), id }));
      select(id);
      moveFocus("[data-focus=entry] input");
    },

    remove({ index, origin, path: at }: Entry<Value>): void {
      if (origin) return draft.set([...at, "enabled"], false, true);
      const neighbour = entries.value[index + 1] ?? entries.value[index - 1];
      draft.set(path, values().toSpliced(index, 1), []);
      select(neighbour?.key);
      moveFocus("[data-row] [aria-current=true]", "[data-focus=add]");
    },

    move({ key, index, value }: Entry<Value>, to: number): void {
      if (to === index || to < 0 || to >= entries.value.length) return;
      select(key);
      draft.set(path, values().toSpliced(index, 1).toSpliced(to, 0, value));
    },

    toggle({ key, path: at, value }: Entry<Value>): void {
      select(key);
      draft.set([...at, "enabled"], value.enabled === false, true);
    },

    refuseId(id: string): string | undefined {
      if (selected.value?.origin) return t("inherit.idFixed");
      if (!id) return t("list.idMissing");
      const holder = entries.value.find(({ key }) => key === id);
      return holder && holder !== selected.value ? t("list.idTaken", { id }) : undefined;
    },

    rename(id: string): void {
      if (!selected.value) return;
      draft.set([...selected.value.path, "id"], id);
      select(id);
    },

    override({ key: id, origin, value }: Entry<Value>): void {
      // The text of a parent's file must stay literal when it is edited here.
      const isLiteral = origin?.textFile && "template" in value && value.template === false;
      draft.setOwn(path, [...own(), { id, ...(isLiteral && { template: false }) }]);
      moveFocus("[data-focus=entry] input");
    },

    revert({ key }: Entry<Value>): void {
      draft.setOwn(
        path,
        own().filter((entry) => idOf(entry) !== key),
        [],
      );
      moveFocus("[data-focus=override]");
    },
  });
}
