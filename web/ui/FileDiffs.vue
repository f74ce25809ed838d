<script setup lang="ts">
import { computed } from "vue";
import DiffView from "./DiffView.vue";
import { baseName } from "./files.ts";

/** The differences in a stack's own file, which has no `path`, and in the files of its blocks. */
const { files } = defineProps<{
  files: { path?: string; before?: string; after?: string }[];
  beforeLabel: string;
  afterLabel: string;
}>();

const shown = computed(() => {
  const changed = files.filter(({ before, after }) => before !== after);
  return changed.length ? changed : files.slice(0, 1);
});
</script>

<template>
  <template v-for="{ path, before = '', after = '' } in shown" :key="path">
    <code v-if="path" class="bar">{{ baseName(path) }}</code>
    <DiffView :before :after :before-label :after-label />
  </template>
</template>
