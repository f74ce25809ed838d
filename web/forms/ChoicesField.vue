<script setup lang="ts">
import { computed } from "vue";
import type { FieldProps } from "./field.ts";
import FieldNotes from "./FieldNotes.vue";

const { options } = defineProps<FieldProps & { options: readonly string[]; labelOf?: (value: string) => string }>();
/** Nothing chosen is no value. */
const model = defineModel<string[]>();

const chosen = computed({
  get: () => model.value ?? [],
  set: (values) => (model.value = values.length ? values : undefined),
});
const offered = computed(() => new Set([...options, ...chosen.value]));
</script>

<template>
  <fieldset>
    <legend class="small muted">{{ label }}</legend>
    <div class="row choices">
      <label v-for="value in offered" :key="value" class="row">
        <input v-model="chosen" type="checkbox" :value />{{ labelOf?.(value) ?? value }}
      </label>
    </div>
    <FieldNotes :hint :problems />
  </fieldset>
</template>

<style scoped>
legend {
  margin-bottom: 3px;
  font-weight: 500;
}

.choices {
  flex-wrap: wrap;
  gap: 5px 14px;
}
</style>
