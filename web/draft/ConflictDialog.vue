<script setup lang="ts">
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import { saveOrAsk } from "../shell/commands.ts";
import DiffView from "../ui/DiffView.vue";
import { baseName } from "../ui/files.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import { useDraft } from "./store.ts";

const emit = defineEmits<{ close: [] }>();
const draft = useDraft();

const comparisons = computed(() => {
  const { file = "", text = "" } = draft.saved ?? {};
  const own = { path: file, theirs: text, mine: draft.current.text };
  return own.theirs === own.mine && draft.fileConflicts.length ? draft.fileConflicts : [own, ...draft.fileConflicts];
});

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
    <div v-for="{ path, theirs = '', mine } in comparisons" :key="path" class="card column comparison">
      <code v-if="draft.fileConflicts.length" class="bar">{{ baseName(path) }}</code>
      <DiffView :before="theirs" :after="mine" :before-label="t('conflict.theirs')" :after-label="t('conflict.mine')" />
    </div>
    <template #actions>
      <button type="button" class="button" @click="takeTheirs">{{ t("conflict.takeTheirs") }}</button>
      <button class="button primary">{{ t("conflict.keepMine") }}</button>
    </template>
  </ModalDialog>
</template>
