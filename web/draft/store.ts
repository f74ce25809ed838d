import { defineStore } from "pinia";
import { computed, ref, shallowRef, watch } from "vue";
import { type JsonPath, sameJson } from "../../shared/json.ts";
import { Queue } from "../../shared/queue.ts";
import { api, type Inputs, refusalOf } from "../connection/api.ts";
import { useLive, useQuery } from "../connection/query.ts";
import { t } from "../i18n/index.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import { baseName, downloadJson } from "../ui/files.ts";
import { BlockFiles } from "./block-files.ts";
import { DraftBuffer } from "./buffer.ts";
import {
  baseAfterRename,
  type ListedStack,
  readAgain,
  readStackFile,
  type SavedStack,
  type StackFileRef,
  successorOf,
  textAfterRename,
} from "./disk.ts";
import { Draft, type FileEdits } from "./draft.ts";
import { useHeritage } from "./heritage.ts";
import { type OwnEdit, ownEdits, valueAt } from "./overrides.ts";
import { sameDraft, Shelf, type Shelved } from "./shelf.ts";

type SaveOptions = Pick<Inputs["stacks"]["save"], "revision" | "refuseErrors" | "sessionId">;

const LATE_SAVE_MS = 2000;

/** The open stack: what is on disk, the draft, and how the two stand to one another. */
export const useDraft = defineStore("draft", () => {
  const buffer = new DraftBuffer(useNavigation());
  const shelf = new Shelf();
  /** The newest version known to be on disk. */
  const saved = shallowRef<SavedStack>();
  /** The draft's own copy on the shelf. */
  const shelved = shallowRef<Shelved>();
  const isDeleted = ref(false);
  const saving = ref<"started" | "late">();

  const files = new BlockFiles();
  const { heritage, inherited, merged } = useHeritage(() => saved.value?.selector, buffer.stack);

  const unsaved = (draft = buffer.current.value): Pick<Shelved, "text" | "files"> => ({
    text: draft.text,
    files: files.pendingIn(draft),
  });
  const differs = (): boolean => !sameDraft(unsaved(), saved.value);
  const fileConflicts = computed(() => files.conflictsIn(buffer.current.value));
  const isDirty = computed(() => saved.value !== undefined && (!buffer.isSettled.value || differs()));
  const isStale = computed(
    () =>
      isDirty.value &&
      !isDeleted.value &&
      (buffer.base.value.revision !== saved.value?.revision || fileConflicts.value.length > 0),
  );
  const isReadOnly = computed(() => saved.value?.scope === "package");
  /** Why the file gives no text. */
  const unreadable = computed(() => saved.value?.diagnostics.find(({ code }) => code === "unreadable")?.message);
  /** The stack's other drafts, which wait for the user to take or discard them. */
  const others = computed(() => {
    const shown = [saved.value, shelved.value];
    return shelf.of(saved.value?.file ?? "").filter((other) => !shown.some((it) => sameDraft(other, it)));
  });
  /** The settled draft, as the daemon's procedures take it. */
  const source = computed(() => {
    const { text, files: edits = {} } = unsaved(buffer.settled.value);
    const texts = Object.entries(edits).map(([path, edit]) => [path, edit.text] as const);
    return { id: saved.value?.selector, text, files: Object.fromEntries(texts) };
  });
  const fileNames = (): string[] => [
    ...(buffer.stack.value?.items?.flatMap(({ file }) => file || []) ?? []),
    ...Object.keys(buffer.current.value.files),
  ];

  // Reads and saves take turns, so the echo of our own save is never taken for someone else's change.
  const queue = new Queue();

  function shelve(): void {
    if (!saved.value) return;
    const { file, selector } = saved.value;
    const draft = { file, selector, ...unsaved(), revision: buffer.base.value.revision, isOrphan: isDeleted.value };
    if (shelved.value && !differs()) shelf.remove(shelved.value);
    shelved.value = differs() ? shelf.put(draft, shelved.value) : undefined;
  }

  /** Puts a stack on the screen as it is on disk. The draft that was there stays on the shelf. */
  function show(stack?: SavedStack): void {
    shelve();
    shelved.value = undefined;
    if (stack?.file !== saved.value?.file) files.clear();
    saved.value = stack;
    isDeleted.value = false;
    buffer.load(stack ?? { text: "", revision: "" });
  }

  /** A draft from the shelf, brought up to date with a rename. */
  async function caughtUp(
    { selector, text, files: edits, revision }: Shelved,
    stack: SavedStack,
  ): Promise<[Draft, string]> {
    const resumed = (now: string): Draft => Draft.resumed(now, stack.text).withFiles(edits);
    if (!selector || selector === stack.selector) return [resumed(text), revision];
    return [resumed(textAfterRename(text, selector, stack)), await baseAfterRename(revision, stack)];
  }

  function open(target: StackFileRef): Promise<void> {
    return queue.run(async () => {
      if (target.file === saved.value?.file) return sync();
      const found = await readStackFile(target);
      if (!found) return show();
      for (const done of shelf.of(found.file).filter((it) => sameDraft(it, found))) shelf.remove(done);
      const own = shelf.ownOf(found.file);
      const kept = own ?? shelf.of(found.file)[0];
      const [draft, base] = kept && !kept.isOrphan ? await caughtUp(kept, found) : [];
      show(found);
      // Another tab's draft of another revision may even be of another stack, so it is only offered.
      if (!draft || !base || !(own ?? base === found.revision) || unreadable.value) return;
      shelved.value = kept;
      buffer.replace(draft, base);
    });
  }

  /** Goes on with one of the other drafts. The present one becomes one of them. */
  function take(other: Shelved): Promise<void> {
    return queue.run(async () => {
      if (!saved.value) return;
      const [draft, base] = await caughtUp(other, saved.value);
      show(saved.value);
      shelved.value = other;
      buffer.replace(draft, base);
    });
  }

  /** Follows the disk, unless that would cost unsaved edits. */
  async function sync(): Promise<void> {
    const former = saved.value;
    if (!former) return;
    const found = await readAgain(former);
    const isRenamed = found !== undefined && found.id !== former.id;
    const base = isRenamed ? await baseAfterRename(buffer.base.value.revision, found) : buffer.base.value.revision;
    if (saved.value !== former) return;
    const { value: draft } = buffer.current;
    if (!found && differs()) return void (isDeleted.value = true);
    if (!found || isDeleted.value) return show(found);

    const [hasEdits, hasOwnEdits] = [differs(), draft.text !== former.text];
    saved.value = found;
    if (found.revision === former.revision) return;
    if (hasEdits && !differs()) return buffer.markSaved(draft, found.revision);
    if (hasOwnEdits && !isRenamed) return;
    const edits = files.pendingIn(draft);
    const text = hasOwnEdits ? textAfterRename(draft.text, former.selector, found) : found.text;
    buffer.load(found);
    if (hasEdits) buffer.replace(Draft.resumed(text, found.text).withFiles(edits), hasOwnEdits ? base : found.revision);
  }

  /** Moves the drafts on the shelf along with their stacks, and marks those whose stack is gone. */
  function follow(stacks: ListedStack[]): void {
    for (const draft of shelf.drafts.values()) {
      const file = successorOf(draft, stacks)?.file;
      if (!draft.isOrphan && file !== draft.file) shelf.update(draft, file ? { file } : { isOrphan: true });
    }
  }

  /** Goes back to what is on disk. The draft is one undo away. */
  function revert(): void {
    if (saved.value) buffer.replace(Draft.fromText(saved.value.text), saved.value.revision);
  }

  async function write({ revision = buffer.base.value.revision, ...checks }: SaveOptions): Promise<boolean> {
    if (!saved.value || !differs()) return true;
    if (unreadable.value) throw new Error(unreadable.value);
    const draft = buffer.settle();
    const { text, stack } = draft;
    const { scope, selector, id } = saved.value;
    const target = isDeleted.value ? { id: `${scope}:${stack?.id ?? id}`, undelete: true } : { id: selector, revision };
    buffer.history.endStep();
    try {
      await files.read(selector, Object.keys(draft.files));
      if (files.conflictsIn(draft).length) return false;
      const texts = files.toSave(draft);
      const written = await api.stacks.save.mutate({ ...target, ...checks, text, files: texts });
      for (const { path, text: now } of texts) files.wrote(path, now);
      saved.value = { ...written, text, diagnostics: [] };
      isDeleted.value = false;
      buffer.markSaved(draft, written.revision);
      return true;
    } catch (error) {
      if (refusalOf(error)?.code !== "CONFLICT") throw error;
      await sync();
      if (!isDeleted.value && saved.value && saved.value.revision !== revision) return false;
      throw error;
    }
  }

  /** Returns false if the file has changed since the revision that is to be replaced. */
  async function save(options: SaveOptions): Promise<boolean> {
    saving.value ??= "started";
    const timer = setTimeout(() => (saving.value = "late"), LATE_SAVE_MS);
    try {
      return await queue.run(() => write(options));
    } finally {
      clearTimeout(timer);
      saving.value = undefined;
    }
  }

  /** Takes a path in the stack as the forms show it. */
  function set(path: JsonPath, value: unknown, unset?: unknown, newFiles?: FileEdits): void {
    const [base, own, edit] = [inherited.value, buffer.stack.value, [path, value, unset] satisfies OwnEdit];
    if (isReadOnly.value) return;
    for (const file in newFiles) files.accept(file, undefined);
    buffer.set(base && own && merged.value ? ownEdits(base, own, merged.value, edit) : [edit], newFiles);
    if (base && value === undefined && !sameJson(valueAt(merged.value, path) ?? unset, unset))
      useNotices().tell(t("inherit.stays"));
  }

  function download(version: "saved" | "draft"): void {
    const { file = "", text = "" } = saved.value ?? {};
    downloadJson(baseName(file), version === "saved" ? text : files.exported(buffer.current.value));
  }

  const refresh = (): Promise<void> => queue.run(sync);

  useLive(["stacks"], refresh);
  useQuery(
    ["stacks"],
    () => saved.value && JSON.stringify([saved.value.selector, ...fileNames()]),
    // In turn, so that no answer is about a stack that has been left.
    () => queue.run(() => files.read(saved.value?.selector ?? "", fileNames())),
  );
  watch([buffer.settled, saved, isDeleted], shelve);
  addEventListener("pagehide", shelve);
  addEventListener("beforeunload", (event) => {
    shelve();
    if (shelf.unstored.size) event.preventDefault();
  });

  return {
    saved,
    current: buffer.current,
    settled: buffer.settled,
    /** The file's own fields, where `stack` has the inherited ones too. */
    own: buffer.stack,
    stack: merged,
    heritage,
    inherited,
    source,
    fileConflicts,
    fileNamed: (name: string) => files.shown(buffer.current.value, name),
    typeInFile: (path: string, text: string) => buffer.typeInFile(files.opened(buffer.current.value, path), path, text),
    overruleFiles: () => fileConflicts.value.forEach(({ path, before }) => files.accept(path, before)),
    others,
    unreadable,
    isDirty,
    isStale,
    isReadOnly,
    isDeleted,
    isSaving: computed(() => saving.value !== undefined),
    isSaveLate: computed(() => saving.value === "late"),
    isAtRisk: computed(() => shelf.unstored.size > 0),
    canUndo: computed(() => buffer.history.canUndo),
    canRedo: computed(() => buffer.history.canRedo),
    isShelved: (file: string) => shelf.of(file).some(({ isOrphan }) => !isOrphan),
    hasOrphan: (selector: string) => [...shelf.drafts.values()].some((it) => it.isOrphan && it.selector === selector),
    open,
    refresh,
    close: () => show(),
    take,
    discard: (other: Shelved) => shelf.remove(other),
    follow,
    save,
    settle: () => buffer.settle(),
    revert,
    download,
    set,
    setOwn: (...edit: OwnEdit) => buffer.set([edit]),
    type: (text: string) => buffer.type(text),
    undo: () => buffer.step("undo"),
    redo: () => buffer.step("redo"),
  };
});
