<script setup lang="ts">
import { computed } from "vue";
import { api, type StackSummary } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";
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

const { data } = useLive(["stacks"], () => api.parts.dependents.query({ id: selector }));
const users = computed(() => [
  ...(data.value?.children ?? []),
  ...(data.value?.layerOf.map((owner) => t(`layers.${owner}`)) ?? []),
]);

async function remove(): Promise<void> {
  await api.stacks.delete.mutate({ id: selector, revision, force: users.value.length > 0 });
  library.inspect(`${scope}:${id}`);
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog :title="t('delete.title', { id })" :description="t('delete.why')" :submit="remove">
    <code>{{ file }}</code>
    <NoteBanner v-if="sessions.running(selector).length" level="warning" :text="t('delete.inUse')" />
    <NoteBanner v-if="users.length" level="warning" :text="t('delete.hasUsers', { users: users.join(', ') })" />
    <template #actions>
      <button class="button primary danger">{{ t("common.delete") }}</button>
    </template>
  </ModalDialog>
</template>
