<script setup lang="ts">
import type { Level } from "../../shared/diagnostics.ts";
import LevelIcon from "./LevelIcon.vue";

defineProps<{ level: Level; text: string }>();
</script>

<template>
  <div class="banner row" :data-tone="level" :role="level === 'error' ? 'alert' : 'status'">
    <LevelIcon :level />
    <p class="grow">{{ text }}</p>
    <slot />
  </div>
</template>

<style scoped>
.banner {
  flex: none;
  gap: 8px;
  padding: 7px 12px;
  background: var(--tone-soft);
  overflow-wrap: anywhere;
}

.form .banner {
  border-radius: var(--radius);
}
</style>
