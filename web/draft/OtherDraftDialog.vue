<script setup lang="ts">
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import FileDiffs from "../ui/FileDiffs.vue";
import ModalDialog from "../ui/ModalDialog.vue";
import type { Shelved } from "./shelf.ts";
import { useDraft } from "./store.ts";

const { other } = defineProps<{ other: Shelved }>();
const emit = defineEmits<{ close: [] }>();
const draft = useDraft();

const files = computed(() => [
  { before: draft.current.text, after: other.text },
  ...Object.entries(other.files ?? {}).map(([path, { base = "", text }]) => ({ path, before: base, after: text })),
]);

function discard(): void {
  draft.discard(other);
  emit("close");
}
</script>

<template>
  <ModalDialog
    :title="t('otherDraft.title')"
    :description="t('otherDraft.why')"
    :submit="() => draft.take(other)"
    wide
    @close="emit('close')"
  >
    <div class="card column comparison">
      <FileDiffs :files :before-label="t('versions.now')" :after-label="t('otherDraft.label')" />
    </div>
    <template #actions>
      <button type="button" class="button" @click="discard">{{ t("otherDraft.discard") }}</button>
      <button class="button primary" :disabled="draft.isDeleted">{{ t("otherDraft.use") }}</button>
    </template>
  </ModalDialog>
</template>
