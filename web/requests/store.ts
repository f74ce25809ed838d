import { defineStore } from "pinia";
import { computed, ref } from "vue";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { namesOf } from "../items/item.ts";
import { useNavigation } from "../shell/navigation.ts";

async function readItemNames(id: string): Promise<Map<string, string>> {
  const found = await api.stacks.get.query({ id }).catch(() => undefined);
  return namesOf(found?.stack?.items);
}

/** The daemon's request log, read while the Requests view is open. */
export const useRequests = defineStore("requests", () => {
  const navigation = useNavigation();
  const isShown = computed(() => navigation.view === "requests");
  /** Show only this Pi's requests. */
  const sessionId = ref<string>();
  /** Until the user picks a request, the newest is shown. */
  const picked = ref<string>();

  const log = useQuery(
    ["requests"],
    () => (isShown.value ? null : undefined),
    () => api.requests.list.query(),
  );
  const all = computed(() => log.data.value?.toReversed() ?? []);
  const timeline = computed(() =>
    all.value.filter((request) => (sessionId.value ?? request.sessionId) === request.sessionId),
  );
  const selected = computed(() => timeline.value.find(({ id }) => id === picked.value) ?? timeline.value[0]);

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

  return { all, timeline, sessionId, picked, selected, detail, itemNames, error: log.error };
});
