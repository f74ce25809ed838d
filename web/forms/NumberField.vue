<script setup lang="ts">
import { nextTick, ref, watch } from "vue";
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

defineProps<FieldProps & { min?: number; max?: number; placeholder?: string; fractional?: boolean }>();
const model = defineModel<number>();

/** An inherited value comes back into a field that was emptied, but only once that is left. */
const typed = ref<number | "" | undefined>(model.value);
let isTyping = false;

async function onInput(): Promise<void> {
  isTyping = true;
  model.value = typed.value === "" ? undefined : typed.value;
  await nextTick();
  isTyping = false;
}

function showModel(): void {
  if (!isTyping) typed.value = model.value;
}

watch(model, showModel);
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :problems>
    <input
      v-bind="control"
      v-model="typed"
      class="input"
      type="number"
      :step="fractional ? 'any' : 1"
      :min
      :max
      :placeholder
      @input="onInput"
      @blur="showModel"
    />
  </FormField>
</template>
