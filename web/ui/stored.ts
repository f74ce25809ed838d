import { ref, type Ref, watch } from "vue";

/** A small value that outlives a reload. In `localStorage` it outlives the tab too. */
export function useStored<Value>(key: string, initial: Value, storage = sessionStorage): Ref<Value> {
  const stored = storage.getItem(key);
  const value = ref(stored ? JSON.parse(stored) : initial) as Ref<Value>;
  watch(value, (next) => (next === undefined ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(next))));
  return value;
}
