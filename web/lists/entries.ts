import { type Component, computed, reactive } from "vue";
import type { Level } from "../../shared/diagnostics.ts";
import type { JsonPath } from "../../shared/json.ts";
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
}

function entriesOf<Value extends Listed>(values: Value[], path: JsonPath, noun: string): Entry<Value>[] {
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
): EntryList<Value> {
  const draft = useDraft();
  const navigation = useNavigation();
  const entries = computed(() => entriesOf(values(), path, noun));
  const selected = computed(() => entries.value.find(({ key }) => key === navigation.place[noun]) ?? entries.value[0]);
  const select = (key?: string): void => navigation.go({ [noun]: key });

  return reactive({
    entries,
    selected,
    select,

    add(value: Value): void {
      const taken = entries.value.map(({ key }) => key);
      const id = freeName(value.id, taken);
      draft.set(path, values().toSpliced((selected.value?.index ?? -1) + 1, 0, { ...value, id }));
      select(id);
      moveFocus("[data-focus=entry] input");
    },

    remove({ index }: Entry<Value>): void {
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
      if (!id) return t("list.idMissing");
      const holder = entries.value.find(({ key }) => key === id);
      return holder && holder !== selected.value ? t("list.idTaken", { id }) : undefined;
    },

    rename(id: string): void {
      if (!selected.value) return;
      draft.set([...selected.value.path, "id"], id);
      select(id);
    },
  });
}
