<script setup lang="ts">
import type { Level } from "../../shared/diagnostics.ts";
import LevelIcon from "./LevelIcon.vue";

defineProps<{ level: Level; count: number }>();
</script>

<template>
  <span v-if="count" class="tag number" :data-tone="level"><LevelIcon :level />{{ count }}</span>
</template>
