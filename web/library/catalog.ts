import { defineStore } from "pinia";
import { computed } from "vue";
import { api } from "../connection/api.ts";
import { useLive, useQuery } from "../connection/query.ts";
import { translated } from "../i18n/index.ts";
import { useTrial } from "../preview/trial.ts";

/** What there is to build stacks from: examples, and the slots that the previewed Pi has. */
export const useCatalog = defineStore("catalog", () => {
  const trial = useTrial();
  const examples = useLive([], () => api.stacks.examples.query());
  const { data } = useQuery(
    ["modules", "sessions"],
    () => ({ sessionId: trial.sessionId }),
    (input) => api.catalog.query(input),
  );

  return {
    examples: computed(
      () =>
        examples.data.value?.map((it) => ({
          id: it.id,
          name: translated(it.name) || it.id,
          description: translated(it.description),
        })) ?? [],
    ),
    slots: computed(
      () => data.value?.slots.map((slot) => ({ ...slot, description: translated(slot.description) })) ?? [],
    ),
    moduleDiagnostics: computed(() => data.value?.diagnostics ?? []),
    /** A module changed on disk after it was loaded. */
    isStale: computed(() => data.value?.stale ?? false),
  };
});
