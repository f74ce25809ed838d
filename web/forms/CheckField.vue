<script setup lang="ts">
import { computed } from "vue";
import type { FieldProps } from "./field.ts";
import FieldNotes from "./FieldNotes.vue";

/** `fallback` holds while there is no value, so choosing it removes the value. */
const { fallback } = defineProps<FieldProps & { fallback?: boolean }>();
const model = defineModel<boolean | undefined>({ default: undefined });

const checked = computed({
  get: () => model.value ?? fallback,
  set: (value) => (model.value = value === fallback ? undefined : value),
});
</script>

<template>
  <div>
    <label class="row"><input v-model="checked" type="checkbox" />{{ label }}</label>
    <FieldNotes class="indented" :hint :problems />
  </div>
</template>

<style scoped>
label {
  width: fit-content;
}

.indented {
  margin: 1px 0 0 20px;
}
</style>
