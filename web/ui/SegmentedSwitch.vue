<script setup lang="ts" generic="Value extends string">
import { RadioGroupItem, RadioGroupRoot } from "reka-ui";

defineProps<{ label: string; options: Record<Value, string> }>();
const chosen = defineModel<Value>({ required: true });
</script>

<template>
  <RadioGroupRoot v-model="chosen" class="segments" :aria-label="label">
    <RadioGroupItem v-for="(text, value) in options" :key="value" :value class="segment">{{ text }}</RadioGroupItem>
  </RadioGroupRoot>
</template>

<style scoped>
.segments {
  display: inline-flex;
  flex: none;
  width: fit-content;
  padding: 2px;
  border-radius: 7px;
  background: var(--hover);
}

.segments :deep(.segment) {
  height: 24px;
  padding: 0 9px;
  border-radius: 5px;
  color: var(--text-muted);
  font-weight: 500;
  white-space: nowrap;
}

.segments :deep([aria-checked="true"]) {
  background: var(--surface-chosen);
  box-shadow: 0 0 0 1px var(--line);
  color: var(--text);
}
</style>
