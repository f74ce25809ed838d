<script setup lang="ts">
import { api, type StackSummary } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";
import { t } from "../i18n/index.ts";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useLayers } from "./layers.ts";
import { useSessions } from "./sessions.ts";
import { useLibrary } from "./store.ts";

const props = defineProps<{ stack: StackSummary }>();
const library = useLibrary();
const layers = useLayers();
const sessions = useSessions();
const { selector, revision, scope, id, file } = props.stack;

const { data } = useLive(["stacks"], () => api.parts.dependents.query({ id: selector }));

async function remove(): Promise<void> {
  const named = layers.all.filter((layer) => layer.selector === selector);
  const { children = [], layerOf = [] } = data.value ?? {};
  await api.stacks.delete.mutate({ id: selector, revision, force: children.length + layerOf.length > 0 });
  // A layer that is named and not there would stop every request.
  for (const { name, owner } of named) await api.layers.set.mutate({ id: name, owner, on: false });
  library.inspect(`${scope}:${id}`);
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog :title="t('delete.title', { id })" :description="t('delete.why')" :submit="remove">
    <code>{{ file }}</code>
    <NoteBanner v-if="sessions.running(selector).length" level="warning" :text="t('delete.inUse')" />
    <NoteBanner
      v-if="data?.children.length"
      level="warning"
      :text="t('delete.hasUsers', { users: data.children.join(', ') })"
    />
    <NoteBanner v-if="data?.layerOf.length" level="warning" :text="t('delete.isLayer')" />
    <template #actions>
      <button class="button primary danger">{{ t("common.delete") }}</button>
    </template>
  </ModalDialog>
</template>
