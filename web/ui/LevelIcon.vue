<script setup lang="ts">
import { CircleX, Lightbulb, TriangleAlert } from "@lucide/vue";
import type { Level } from "../../shared/diagnostics.ts";
import { t } from "../i18n/index.ts";

defineProps<{ level: Level }>();

const ICONS = { error: CircleX, warning: TriangleAlert, advice: Lightbulb };
</script>

<template>
  <span class="level toned" role="img" :data-tone="level" :aria-label="t(`level.${level}`)">
    <component :is="ICONS[level]" />
  </span>
</template>

<style scoped>
.level {
  display: inline-flex;
  flex: none;
  align-items: center;
  height: 1lh;
}
</style>
