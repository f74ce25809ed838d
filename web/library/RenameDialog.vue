<script setup lang="ts">
import { ref } from "vue";
import { api, type StackSummary } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";

const { stack } = defineProps<{ stack: StackSummary }>();
const draft = useDraft();
const id = ref<string | undefined>(stack.id);

async function rename(): Promise<void> {
  await api.stacks.rename.mutate({ id: stack.selector, newId: id.value?.trim() ?? "" });
  await draft.refresh();
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog :title="t('rename.title', { id: stack.id })" :description="t('rename.why')" :submit="rename">
    <TextField v-model="id" :label="t('rename.id')" :hint="t('create.idHint')" />
    <template #actions>
      <button class="button primary" :disabled="!id?.trim() || id.trim() === stack.id">{{ t("rename.submit") }}</button>
    </template>
  </ModalDialog>
</template>
