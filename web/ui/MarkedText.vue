<script setup lang="ts">
import { computed } from "vue";
import type { Span } from "../../shared/diagnostics.ts";

/** `spans` are in order and do not overlap. */
const { text, spans } = defineProps<{ text: string; spans: Span[] }>();

const runs = computed(() =>
  spans.map(({ start, end }, index) => ({
    plain: text.slice(spans[index - 1]?.end ?? 0, start),
    marked: text.slice(start, end),
  })),
);
</script>

<template>
  <span>
    <template v-for="({ plain, marked }, index) in runs" :key="index">
      <span>{{ plain }}</span>
      <mark>{{ marked }}</mark>
    </template>
    <span>{{ text.slice(spans.at(-1)?.end ?? 0) }}</span>
  </span>
</template>
