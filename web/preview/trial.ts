import { defineStore } from "pinia";
import { computed, ref } from "vue";
import { useDraft } from "../draft/store.ts";
import { useSessions } from "../library/sessions.ts";

export const SAMPLE = "sample";

/** What the draft is compiled against. */
export const useTrial = defineStore("trial", () => {
  const draft = useDraft();
  const sessions = useSessions();
  /** A session's id, or SAMPLE. Until the user chooses, a Pi that runs the stack is best, and any Pi beats a sample. */
  const chosen = ref<string>();
  const message = ref("");
  const request = ref<"first" | "followUp">("first");
  /** The file that a follow-up's tool call has read. */
  const path = ref("");

  const sessionId = computed(() => {
    if (chosen.value === SAMPLE) return undefined;
    const picked = sessions.all.find(({ id }) => id === chosen.value);
    return (picked ?? sessions.running(draft.saved?.selector ?? "")[0] ?? sessions.all[0])?.id;
  });

  const input = computed(() => ({
    sessionId: sessionId.value,
    message: message.value,
    followUp: request.value === "followUp",
    path: (request.value === "followUp" && path.value.trim()) || undefined,
    sampleHistory: true,
  }));

  return { chosen, message, request, path, sessionId, input };
});
