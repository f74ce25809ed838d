import { defineStore } from "pinia";
import { computed, ref, shallowRef, watch } from "vue";
import type { JsonPath } from "../../shared/json.ts";
import { api, type Outputs, refusalOf } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";
import { useNavigation } from "../shell/navigation.ts";
import { baseName, downloadJson } from "../ui/files.ts";
import { DraftBuffer } from "./buffer.ts";
import { Shelf } from "./shelf.ts";

type SavedStack = Omit<Outputs["stacks"]["get"], "stack"> & { text: string };
type StackFileRef = Pick<SavedStack, "scope" | "file">;

/** By its file's name, which holds when a stack's id is edited. Undefined if the file is gone. */
async function read({ scope, file }: StackFileRef): Promise<SavedStack | undefined> {
  try {
    const { stack, text = "", ...saved } = await api.stacks.get.query({ id: `${scope}:${baseName(file)}` });
    return { ...saved, text };
  } catch (error) {
    if (refusalOf(error)?.code === "NOT_FOUND") return undefined;
    throw error;
  }
}

/** The open stack: what is on disk, the draft, and how the two stand to one another. */
export const useDraft = defineStore("draft", () => {
  const navigation = useNavigation();
  const buffer = new DraftBuffer(navigation);
  const shelf = new Shelf();
  /** The newest version known to be on disk. */
  const saved = shallowRef<SavedStack>();
  /** The revision that the draft started from. */
  const base = ref("");
  const isDeleted = ref(false);

  const differs = (): boolean => buffer.current.value.text !== saved.value?.text;
  const isDirty = computed(() => saved.value !== undefined && (!buffer.isSettled.value || differs()));
  const isStale = computed(() => saved.value !== undefined && !isDeleted.value && base.value !== saved.value.revision);

  // Reads and saves take turns, so the echo of our own save is never taken for someone else's change.
  let queue: Promise<unknown> = Promise.resolve();
  function inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = queue.then(job);
    queue = result.catch(() => undefined);
    return result;
  }

  function shelve(): void {
    if (!saved.value) return;
    if (differs()) shelf.put(saved.value.file, { text: buffer.current.value.text, revision: base.value });
    else shelf.remove(saved.value.file);
  }

  function open(target: StackFileRef): Promise<void> {
    return inTurn(async () => {
      if (target.file === saved.value?.file) return sync();
      const found = await read(target);
      shelve();
      saved.value = found;
      isDeleted.value = false;
      if (!found) return;
      const kept = shelf.get(found.file);
      buffer.load(found.text);
      base.value = found.revision;
      if (!kept) return;
      shelf.put(found.file, kept);
      buffer.replace(kept.text);
      if (differs()) base.value = kept.revision;
    });
  }

  /** Follows the disk, unless that would cost unsaved edits. */
  async function sync(): Promise<void> {
    if (!saved.value) return;
    const found = await read(saved.value);
    const hasEdits = differs();
    isDeleted.value = !found && hasEdits;
    if (isDeleted.value) return;
    if (!found) return close();
    saved.value = found;
    if (!hasEdits || !differs()) revert();
  }

  /** Goes back to what is on disk. The draft is one undo away. */
  function revert(): void {
    if (!saved.value) return;
    buffer.replace(saved.value.text);
    base.value = saved.value.revision;
  }

  /** Returns false if the file has changed since the revision that is to be replaced. */
  function save(replacing?: string): Promise<boolean> {
    return inTurn(async () => {
      if (!saved.value || !differs()) return true;
      const { text, stack } = buffer.settle();
      const { scope, selector, id } = saved.value;
      buffer.history.endStep();
      try {
        const written = await api.stacks.save.mutate(
          isDeleted.value
            ? { id: `${scope}:${stack?.id ?? id}`, text }
            : { id: selector, text, revision: replacing ?? base.value },
        );
        shelf.remove(saved.value.file);
        saved.value = { ...written, text, diagnostics: [] };
        base.value = written.revision;
        isDeleted.value = false;
        return true;
      } catch (error) {
        if (refusalOf(error)?.code !== "CONFLICT") throw error;
        await sync();
        if (isStale.value) return false;
        throw error;
      }
    });
  }

  /** The draft stays on the shelf, for when the stack is restored. */
  function close(): void {
    shelve();
    saved.value = undefined;
    isDeleted.value = false;
    buffer.load("");
  }

  useLive(["stacks"], () => inTurn(sync));
  watch([buffer.settled, saved, base], shelve);
  addEventListener("pagehide", shelve);
  addEventListener("beforeunload", (event) => {
    shelve();
    if (shelf.unstored.size) event.preventDefault();
  });

  return {
    saved,
    current: buffer.current,
    settled: buffer.settled,
    stack: buffer.stack,
    isDirty,
    isStale,
    isDeleted,
    isAtRisk: computed(() => shelf.unstored.size > 0),
    shelved: shelf.files,
    canUndo: computed(() => buffer.history.canUndo),
    canRedo: computed(() => buffer.history.canRedo),
    open,
    close,
    save,
    revert,
    set: (path: JsonPath, value: unknown) => buffer.set(path, value),
    type: (text: string) => buffer.type(text),
    undo: () => buffer.step("undo"),
    redo: () => buffer.step("redo"),
    download: () => downloadJson(baseName(saved.value?.file ?? ""), buffer.current.value.text),
  };
});
