import { defineStore } from "pinia";
import { computed, ref, watch } from "vue";
import { api, type StackSummary } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import { useStored } from "../ui/stored.ts";

/** The stacks of both scopes, and which of them is open. */
export const useLibrary = defineStore("library", () => {
  const draft = useDraft();
  const navigation = useNavigation();
  const notices = useNotices();
  const { data, error } = useLive(["stacks", "modules"], async () => {
    const [stacks, deleted, sessions] = await Promise.all([
      api.stacks.list.query(),
      api.stacks.deleted.query(),
      api.sessions.list.query(),
    ]);
    const inUse = stacks.find(({ selector }) => sessions.some((session) => session.activeSelector === selector));
    return { stacks, deleted, inUse };
  });
  const stacks = computed(() => data.value?.stacks ?? []);
  const deleted = computed(() => data.value?.deleted ?? []);
  const isEmpty = computed(() => data.value?.stacks.length === 0);
  const lastOpened = useStored<string | undefined>("open", undefined);
  /** The deleted stack whose versions are shown. */
  const inspected = ref<string>();
  let openings = 0;

  async function open(stack: Pick<StackSummary, "scope" | "file">): Promise<void> {
    const isAnother = stack.file !== lastOpened.value;
    lastOpened.value = stack.file;
    inspected.value = undefined;
    openings++;
    await draft.open(stack).catch((failure: unknown) => notices.fail(failure));
    openings--;
    // Only now: a broken stack that is still on the screen would send it back to the JSON tab.
    if (isAnother) navigation.place = { tab: "items" };
  }

  function inspect(selector: string): void {
    inspected.value = selector;
    draft.close();
  }

  watch(data, () => draft.follow(stacks.value));
  watch(
    () => draft.saved?.file,
    (file) => file && (lastOpened.value = file),
  );

  // With nothing on the screen, open the stack that was open last, else one that a Pi runs, else the first.
  watch([data, () => draft.saved], () => {
    if (draft.saved || openings || inspected.value) return;
    const next = stacks.value.find(({ file }) => file === lastOpened.value) ?? data.value?.inUse ?? stacks.value[0];
    if (next) void open(next);
  });

  return { stacks, deleted, isEmpty, error, inspected, open, inspect };
});
