<script setup lang="ts">
import { computed, onUnmounted, ref, shallowReactive } from "vue";
import { errorText } from "../../shared/errors.ts";
import { api } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import { formatNumber, t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";
import { usePreview } from "../preview/store.ts";
import { useTrial } from "../preview/trial.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import TriedReply from "./TriedReply.vue";
import type { Outcome } from "./outcome.ts";

const SIDES = ["saved", "draft"] as const;

const emit = defineEmits<{ close: [] }>();
const [draft, preview, trial, sessions] = [useDraft(), usePreview(), useTrial(), useSessions()];
// If this Pi leaves, the money of another is not spent in its place.
const { sessionId } = trial;
const outcomes = shallowReactive<Partial<Record<(typeof SIDES)[number], Outcome>>>({});
const sending = ref<AbortController>();

const pi = computed(() => sessions.all.find(({ id, trusted }) => id === sessionId && trusted));
const description = computed(() => {
  const tokens = formatNumber(preview.request?.tokens.total ?? 0);
  return pi.value ? t("try.description", { pi: sessions.nameOf(pi.value.id), tokens }) : t("try.needsPi");
});

async function send(): Promise<void> {
  const { saved } = draft;
  if (!saved || !sessionId) return;
  const { signal } = (sending.value = new AbortController());
  draft.settle();
  const sources = { saved: { id: saved.selector }, draft: draft.source };
  await Promise.all(
    SIDES.map(async (side) => {
      outcomes[side] = { state: "waiting" };
      const input = { ...sources[side], sessionId, message: trial.message };
      outcomes[side] = await api.sessions.tryStack.mutate(input, { signal }).then(
        (reply): Outcome => ({ state: "answered", reply }),
        (error: unknown): Outcome =>
          signal.aborted ? { state: "stopped" } : { state: "failed", error: errorText(error) },
      );
    }),
  );
  sending.value = undefined;
}

onUnmounted(() => sending.value?.abort());
</script>

<template>
  <ModalDialog wide :title="t('try.title')" :description @close="emit('close')">
    <textarea
      v-model="trial.message"
      class="input"
      rows="2"
      :placeholder="t('try.message')"
      :aria-label="t('try.message')"
      :disabled="!!sending"
      data-scratch
    />
    <NoteBanner v-if="!draft.isDirty" class="small" level="advice" :text="t('try.same')" />
    <div class="replies">
      <TriedReply v-for="side in SIDES" :key="side" :title="t(`diff.${side}`)" :outcome="outcomes[side]" />
    </div>
    <template #actions>
      <button v-if="sending" type="button" class="button" @click="sending.abort()">{{ t("try.stop") }}</button>
      <button type="button" class="button primary" :disabled="!pi || !!sending || !trial.message.trim()" @click="send">
        {{ t("try.send") }}
      </button>
    </template>
  </ModalDialog>
</template>

<style scoped>
textarea {
  flex: none;
}

.replies {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
  gap: 12px;
}
</style>
