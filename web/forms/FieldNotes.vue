<script setup lang="ts">
import LevelIcon from "../ui/LevelIcon.vue";
import type { FieldProps } from "./field.ts";

defineProps<Pick<FieldProps, "hint" | "problems">>();
</script>

<template>
  <div v-if="hint || problems?.length" class="notes small">
    <p v-for="({ level, message }, index) in problems" :key="index" class="row toned" :data-tone="level">
      <LevelIcon :level />{{ message }}
    </p>
    <p v-if="hint" class="muted">{{ hint }}</p>
  </div>
</template>

<style scoped>
.notes {
  display: grid;
  gap: 2px;
  margin-top: 4px;
  overflow-wrap: anywhere;
}

.row {
  align-items: start;
}
</style>
