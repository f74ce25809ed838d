import { defineStore } from "pinia";
import { computed, ref, watch } from "vue";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { namesOf } from "../items/item.ts";
import { useSessions } from "../library/sessions.ts";
import { useNavigation } from "../shell/navigation.ts";

async function readItemNames(id: string): Promise<Map<string, string>> {
  const found = await api.stacks.get.query({ id }).catch(() => undefined);
  return namesOf(found?.stack?.items);
}

/** The daemon's request log, read while the Requests view is open. */
export const useRequests = defineStore("requests", () => {
  const navigation = useNavigation();
  const sessions = useSessions();
  const isShown = computed(() => navigation.view === "requests");
  /** Show only this Pi's requests. */
  const sessionId = ref<string>();
  /** The request on the screen stays there while others arrive. Only a capture replaces one that the user did not pick. */
  const shown = ref<{ id: string; isPicked?: boolean }>();
  const seenCaptures = new Set<string>();

  const log = useQuery(
    ["requests"],
    () => (isShown.value ? null : undefined),
    () => api.requests.list.query(),
  );
  const all = computed(() => log.data.value?.toReversed() ?? []);
  const timeline = computed(() =>
    all.value.filter((request) => (sessionId.value ?? request.sessionId) === request.sessionId),
  );
  const selected = computed(() => timeline.value.find(({ id }) => id === shown.value?.id) ?? timeline.value[0]);
  /** The request that was being read has left the log. */
  const isGone = computed(() => shown.value?.isPicked === true && !all.value.some(({ id }) => id === shown.value?.id));

  watch(all, () => {
    for (const request of all.value.toReversed()) sessions.remember(request.sessionId, request.sessionName);
    const captures = timeline.value.filter(({ id, hasPayload }) => hasPayload && !seenCaptures.has(id));
    for (const { id } of captures) seenCaptures.add(id);
    if (captures[0] && !shown.value?.isPicked) shown.value = { id: captures[0].id, isPicked: true };
    shown.value ??= selected.value && { id: selected.value.id };
  });
  watch(isShown, () => (shown.value = shown.value?.isPicked ? shown.value : undefined));

  function pick(id: string): void {
    shown.value = { id, isPicked: true };
  }

  /** Lets the next capture take the screen. */
  function release(): void {
    shown.value = selected.value && { id: selected.value.id };
  }

  // A payload can be large, so it is read once, when it has arrived.
  const detailKey = computed(() => selected.value && `${selected.value.id} ${selected.value.hasPayload}`);
  const { data } = useQuery(
    [],
    () => detailKey.value,
    () => api.requests.get.query({ id: selected.value?.id ?? "" }),
  );
  const detail = computed(() => (data.value?.request.id === selected.value?.id ? data.value : undefined));

  // The log has ids, and an imported stack's are not for reading.
  const stackId = computed(() => (isShown.value ? selected.value?.stack?.selector : undefined));
  const { data: itemNames } = useQuery(["stacks"], () => stackId.value, readItemNames);

  return { all, timeline, sessionId, pick, release, selected, isGone, detail, itemNames, error: log.error };
});
