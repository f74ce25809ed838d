import { defineStore } from "pinia";
import { computed } from "vue";
import { api, type Inputs } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";
import { useNotices } from "../shell/notices.ts";

type Owner = Inputs["layers"]["set"]["owner"];

/** The always-on layers, from all config files. */
export const useLayers = defineStore("layers", () => {
  const notices = useNotices();
  const { data } = useLive(["stacks"], () => api.layers.list.query());
  const all = computed(
    () => data.value?.flatMap(({ owner, layers }) => layers.map((layer) => ({ ...layer, owner }))) ?? [],
  );
  const faults = computed(() => data.value?.flatMap(({ error }) => error ?? []) ?? []);

  return {
    all,
    faults,
    /** Those that go on top of that stack. */
    over: (selector?: string) => all.value.filter((layer) => layer.selector !== selector),
    isOn: (selector: string, owner: Owner) =>
      all.value.some((layer) => layer.selector === selector && layer.owner === owner),
    set: (id: string, owner: Owner, on: boolean) => notices.attempt(() => api.layers.set.mutate({ id, owner, on })),
  };
});
