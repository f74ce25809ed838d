import { defineStore } from "pinia";
import { computed, ref } from "vue";
import { parseJsonc } from "../../shared/jsonc-edit.ts";
import { type CardSwitch, NEW_ENTRY } from "../../shared/lorebook.ts";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useStored } from "../ui/stored.ts";

type Numbers =
  | "selectiveLogic"
  | "scanDepth"
  | "order"
  | "position"
  | "depth"
  | "role"
  | "probability"
  | "groupWeight"
  | "sticky"
  | "cooldown"
  | "delay";
type Flags =
  | "disable"
  | "constant"
  | "selective"
  | "caseSensitive"
  | "matchWholeWords"
  | "useProbability"
  | "ignoreBudget"
  | "groupOverride"
  | "useGroupScoring"
  | "excludeRecursion"
  | "preventRecursion"
  | CardSwitch;

/** An entry as its file has it. */
export type EntryFile = Partial<
  Record<Numbers, number | null> &
    Record<Flags, boolean | null> &
    Record<"comment" | "content" | "group" | "outletName", string | null> &
    Record<"key" | "keysecondary" | "triggers", string[] | null> & { delayUntilRecursion: number | boolean }
>;

/** By uid: the fields that were changed, or null for an entry that is to go. */
type Changes = Record<string, EntryFile | null>;

/** Stands before the uid of an entry that is not in the file yet. */
const UNSAVED = "+";

/** The open stack's lorebooks. A book is a file of its own, so it has its own unsaved changes, which outlast a reload. */
export const useLore = defineStore("lore", () => {
  const draft = useDraft();
  const navigation = useNavigation();
  const unsaved = useStored<Record<string, Changes>>("lore-changes", {});
  const chosen = ref<{ book?: string; uid?: string }>({});
  const isSaving = ref(false);

  const { data, error } = useQuery(
    ["stacks"],
    () => (navigation.place.tab === "lore" ? draft.saved?.selector : undefined),
    async (id) => ({ id, books: await api.stacks.lorebooks.list.query({ id }) }),
  );
  const books = computed(() => (data.value?.id === draft.saved?.selector ? data.value?.books : undefined));
  const book = computed(() => books.value?.find(({ name }) => name === chosen.value.book) ?? books.value?.[0]);
  const text = computed(() => book.value?.text ?? '{"entries":{}}');
  const stored = computed(() => (parseJsonc(text.value) as { entries: Record<string, EntryFile> }).entries);
  const changes = computed(() => unsaved.value[book.value?.file ?? ""] ?? {});
  const entries = computed(() =>
    Object.keys({ ...stored.value, ...changes.value }).flatMap((uid) =>
      changes.value[uid] === null
        ? []
        : { uid, isChanged: uid in changes.value, fields: { ...stored.value[uid], ...changes.value[uid] } },
    ),
  );
  const selected = computed(() => entries.value.find(({ uid }) => uid === chosen.value.uid) ?? entries.value[0]);

  function setChanges(next: Changes, file = book.value?.file ?? ""): void {
    const others = Object.entries(unsaved.value).filter(([other]) => other !== file);
    unsaved.value = Object.fromEntries(Object.keys(next).length ? [...others, [file, next]] : others);
  }

  function change(uid: string, fields: EntryFile): void {
    setChanges({ ...changes.value, [uid]: { ...changes.value[uid], ...fields } });
  }

  function add(fields: EntryFile = NEW_ENTRY): void {
    const uid = UNSAVED + crypto.randomUUID();
    change(uid, fields);
    chosen.value = { book: book.value?.name, uid };
  }

  function remove(uid: string): void {
    const others = Object.fromEntries(Object.entries(changes.value).filter(([other]) => other !== uid));
    setChanges(uid in stored.value ? { ...others, [uid]: null } : others);
  }

  async function save(): Promise<void> {
    const sent = Object.entries(changes.value);
    if (!book.value || !draft.saved || !sent.length || isSaving.value) return;
    const { name, file } = book.value;
    const added = sent.filter(([uid]) => uid.startsWith(UNSAVED));
    isSaving.value = true;
    try {
      const { uids } = await api.stacks.lorebooks.edit.mutate({
        id: draft.saved.selector,
        name,
        changes: Object.fromEntries(sent.filter((pair) => !added.includes(pair))),
        added: added.map(([, fields]) => fields ?? {}),
      });
      const savedAs = (uid: string): string => uids[added.findIndex(([key]) => key === uid)] ?? uid;
      // What was typed during the save is still unsaved.
      const isSaved = (uid: string, fields: unknown): boolean =>
        sent.some((pair) => JSON.stringify(pair) === JSON.stringify([uid, fields]));
      const later = Object.entries(unsaved.value[file] ?? {}).filter((pair) => !isSaved(...pair));
      setChanges(Object.fromEntries(later.map(([uid, fields]) => [savedAs(uid), fields])), file);
      chosen.value = { ...chosen.value, uid: chosen.value.uid && savedAs(chosen.value.uid) };
    } finally {
      isSaving.value = false;
    }
  }

  /** An import gives the stack the slot as well. */
  async function create(): Promise<void> {
    if (!draft.saved) return;
    const { id, selector } = draft.saved;
    await api.stacks.import.mutate({ fileName: `${id}.json`, data: btoa('{\n  "entries": {}\n}\n'), into: selector });
  }

  function show({ book, uid }: { book: string; uid: string }): void {
    chosen.value = { book, uid };
    navigation.go({ tab: "lore" });
  }

  addEventListener("beforeunload", (event) => {
    if (Object.keys(unsaved.value).length) event.preventDefault();
  });

  return {
    show,
    books,
    book,
    error,
    entries,
    selected,
    chosen,
    changes,
    isSaving,
    change,
    add,
    remove,
    save,
    create,
    discard: () => setChanges({}),
  };
});
