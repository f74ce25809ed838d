<script setup lang="ts">
import { api, type StackSummary } from "../connection/api.ts";
import { t } from "../i18n/index.ts";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useSessions } from "./sessions.ts";
import { useLibrary } from "./store.ts";

const props = defineProps<{ stack: StackSummary }>();
const library = useLibrary();
const sessions = useSessions();
const { selector, revision, scope, id, file } = props.stack;

async function remove(): Promise<void> {
  await api.stacks.delete.mutate({ id: selector, revision });
  library.inspect(`${scope}:${id}`);
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog :title="t('delete.title', { id })" :description="t('delete.why')" :submit="remove">
    <code>{{ file }}</code>
    <NoteBanner v-if="sessions.running(selector).length" level="warning" :text="t('delete.inUse')" />
    <template #actions>
      <button class="button primary danger">{{ t("common.delete") }}</button>
    </template>
  </ModalDialog>
</template>
