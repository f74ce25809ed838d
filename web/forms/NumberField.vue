<script setup lang="ts">
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

defineProps<FieldProps & { min?: number; max?: number; placeholder?: string; fractional?: boolean }>();
const model = defineModel<number | "" | undefined>({ set: (value) => (value === "" ? undefined : value) });
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :problems>
    <input
      v-bind="control"
      v-model="model"
      class="input"
      type="number"
      :step="fractional ? 'any' : 1"
      :min
      :max
      :placeholder
    />
  </FormField>
</template>
