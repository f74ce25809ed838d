<script setup lang="ts">
import { useId } from "vue";
import type { FieldProps } from "./field.ts";
import FieldNotes from "./FieldNotes.vue";

defineProps<FieldProps>();
const id = useId();
</script>

<template>
  <div class="field">
    <label :for="id" class="small muted" :class="{ unseen: unlabelled }">{{ label }}</label>
    <slot
      :control="{
        id,
        'aria-describedby': `${id}-notes`,
        'aria-invalid': problems?.some(({ level }) => level === 'error'),
      }"
    />
    <FieldNotes :id="`${id}-notes`" :hint :problems />
  </div>
</template>

<style scoped>
.field {
  position: relative;
  min-width: 0;
}

label {
  display: block;
  margin-bottom: 3px;
  font-weight: 500;
}
</style>
