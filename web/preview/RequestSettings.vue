<script setup lang="ts">
import { computed } from "vue";
import type { PreviewSettings } from "../../shared/preview.ts";
import { SAMPLERS } from "../../shared/sampling.ts";
import { t } from "../i18n/index.ts";

const { settings } = defineProps<{ settings: PreviewSettings }>();

const rows = computed(() => {
  const values = { ...settings, ...settings.sampling };
  return (["model", "thinkingLevel", ...SAMPLERS, "compaction"] as const).flatMap((name) => {
    const value = values[name];
    return value === undefined ? [] : { name, text: typeof value === "string" ? value : JSON.stringify(value) };
  });
});
</script>

<template>
  <ul v-if="rows.length" class="request-settings small" :aria-label="t('preview.settings')">
    <li v-for="{ name, text } in rows" :key="name" class="clip" :title="text">
      <span class="muted">{{ t(`model.${name}`) }}</span> {{ text }}
    </li>
  </ul>
</template>

<style scoped>
.request-settings {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  gap: 0.125rem 1rem;
  margin: 0;
  padding: 0.25rem 0.75rem 0.5rem;
  list-style: none;
}
</style>
