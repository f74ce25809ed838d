<script setup lang="ts">
import { t } from "../i18n/index.ts";
import { saveOrAsk } from "../shell/commands.ts";
import DiffView from "../ui/DiffView.vue";
import ModalDialog from "../ui/ModalDialog.vue";
import { useDraft } from "./store.ts";

const emit = defineEmits<{ close: [] }>();
const draft = useDraft();

const keepMine = (): Promise<boolean> => saveOrAsk({ replacing: draft.saved?.revision });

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
      <DiffView
        :before="draft.saved?.text ?? ''"
        :after="draft.current.text"
        :before-label="t('conflict.theirs')"
        :after-label="t('conflict.mine')"
      />
    </div>
    <template #actions>
      <button type="button" class="button" @click="takeTheirs">{{ t("conflict.takeTheirs") }}</button>
      <button class="button primary">{{ t("conflict.keepMine") }}</button>
    </template>
  </ModalDialog>
</template>
