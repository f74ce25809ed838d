<script setup lang="ts">
import { X } from "@lucide/vue";
import { ref, useTemplateRef } from "vue";
import { t } from "../i18n/index.ts";
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

/** A chip is a name, so commas and spaces part several. With `verbatim` it is whatever was typed. */
const { verbatim } = defineProps<FieldProps & { verbatim?: boolean }>();
/** No chips is no value. */
const model = defineModel<string[]>();
const typed = ref("");
const input = useTemplateRef<HTMLElement>("input");

function add(): void {
  const chips = verbatim ? [typed.value] : typed.value.split(/[\s,，、]/);
  const added = new Set(chips.filter((chip) => chip && !model.value?.includes(chip)));
  if (added.size) model.value = [...(model.value ?? []), ...added];
  typed.value = "";
}

function remove(index: number): void {
  const rest = model.value?.filter((_, at) => at !== index);
  model.value = rest?.length ? rest : undefined;
  input.value?.focus();
}

function onEnter(event: KeyboardEvent): void {
  if (!event.isComposing) add();
}
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :problems>
    <div class="chips input row">
      <span v-for="(chip, index) in model" :key="index" class="chip row">
        <span class="verbatim">{{ chip }}</span>
        <button type="button" class="row" :aria-label="t('common.remove', { name: chip })" @click="remove(index)">
          <X />
        </button>
      </span>
      <input
        v-bind="control"
        ref="input"
        v-model="typed"
        :placeholder="t('common.addChip')"
        autocomplete="off"
        data-commits-on-blur
        :data-scratch="typed ? '' : undefined"
        @keydown.enter.prevent="onEnter"
        @blur="add"
      />
    </div>
  </FormField>
</template>

<style scoped>
.chips {
  flex-wrap: wrap;
  gap: 3px;
  padding: 2px 3px;
}

.chips:has(input:focus) {
  outline: 2px solid var(--accent);
}

.chip {
  gap: 2px;
  padding: 1px 2px 1px 6px;
  border-radius: 4px;
  background: var(--accent-soft);
}

input {
  flex: 1 0 130px;
  min-width: 0;
  padding: 1px 5px;
  border: 0;
  outline: none;
  background: none;
  color: inherit;
  font: inherit;
}

input::placeholder {
  color: var(--text-muted);
  opacity: 0.8;
}
</style>
