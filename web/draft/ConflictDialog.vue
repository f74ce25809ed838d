<script setup lang="ts">
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import { saveOrAsk } from "../shell/commands.ts";
import FileDiffs from "../ui/FileDiffs.vue";
import ModalDialog from "../ui/ModalDialog.vue";
import { useDraft } from "./store.ts";

const emit = defineEmits<{ close: [] }>();
const draft = useDraft();

const files = computed(() => [{ before: draft.saved?.text, after: draft.current.text }, ...draft.fileConflicts]);

function keepMine(): Promise<boolean> {
  draft.overruleFiles();
  return saveOrAsk({ replacing: draft.saved?.revision });
}

function takeTheirs(): void {
  draft.revert();
  emit("close");
}
</script>

<template>
  <ModalDialog
    :title="t('conflict.title')"
    :description="t('conflict.why')"
    :submit="keepMine"
    wide
    @close="emit('close')"
  >
    <div class="card column comparison">
      <FileDiffs :files :before-label="t('conflict.theirs')" :after-label="t('conflict.mine')" />
    </div>
    <template #actions>
      <button type="button" class="button" @click="takeTheirs">{{ t("conflict.takeTheirs") }}</button>
      <button class="button primary">{{ t("conflict.keepMine") }}</button>
    </template>
  </ModalDialog>
</template>
