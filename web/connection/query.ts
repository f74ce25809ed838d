import { computed, ref, type Ref, shallowRef, watch } from "vue";
import { errorText } from "../../shared/errors.ts";
import type { Topic } from "./changes.ts";
import { useConnection } from "./connection.ts";

export interface Query<Data> {
  /** The last answer. It stays while the next is on its way, and after a failure. */
  data: Readonly<Ref<Data | undefined>>;
  error: Readonly<Ref<string | undefined>>;
  pending: Readonly<Ref<boolean>>;
}

/**
 * Keeps an answer up to date with its input and with the daemon's changes. An undefined input pauses it.
 * One call runs at a time, so a burst of changes costs two calls and answers never overtake one another.
 */
export function useQuery<Input, Data>(
  topics: Topic[],
  input: () => Input | undefined,
  fetch: (input: Input) => Promise<Data>,
): Query<Data> {
  const connection = useConnection();
  const wanted = computed(() => (connection.status === "live" ? input() : undefined));
  const data = shallowRef<Data>();
  const error = ref<string>();
  const pending = ref(false);
  let isOutdated = false;

  async function refresh(): Promise<void> {
    isOutdated = true;
    if (pending.value) return;
    pending.value = true;
    while (isOutdated && wanted.value !== undefined) {
      isOutdated = false;
      try {
        data.value = await fetch(wanted.value);
        error.value = undefined;
      } catch (failure) {
        error.value = errorText(failure);
      }
    }
    pending.value = false;
  }

  watch([wanted, ...topics.map((topic) => () => connection.changes[topic])], refresh, { immediate: true });
  return { data, error, pending };
}

/** A query that has no input. */
export function useLive<Data>(topics: Topic[], fetch: () => Promise<Data>): Query<Data> {
  return useQuery(topics, () => null, fetch);
}
