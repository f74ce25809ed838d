import { defineStore } from "pinia";
import { computed } from "vue";
import { api } from "../connection/api.ts";
import { useLive, useQuery } from "../connection/query.ts";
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
    examples: computed(() => examples.data.value ?? []),
    slots: computed(() => data.value?.slots ?? []),
    moduleDiagnostics: computed(() => data.value?.diagnostics ?? []),
    /** A module changed on disk after it was loaded. */
    isStale: computed(() => data.value?.stale ?? false),
  };
});
