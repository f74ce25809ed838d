<script setup lang="ts">
import { computed } from "vue";
import type { SlotOption } from "../../shared/module-api.ts";
import { toMacroText } from "../../shared/render-helpers.ts";
import CheckField from "../forms/CheckField.vue";
import ChipsField from "../forms/ChipsField.vue";
import ChoicesField from "../forms/ChoicesField.vue";
import type { FieldProps } from "../forms/field.ts";
import NumberField from "../forms/NumberField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { translated } from "../i18n/index.ts";

/** A file may hold a value of any type here. One of the wrong type shows as unset, beside its diagnostic. */
const { label, option, value, problems } = defineProps<
  Pick<FieldProps, "label" | "problems"> & { option: SlotOption; value: unknown; suggestions?: readonly string[] }
>();
const emit = defineEmits<{ change: [value: unknown] }>();

const field = computed(() => ({
  label,
  problems,
  hint: translated(option.description),
  "onUpdate:modelValue": (next: unknown) => emit("change", next),
}));
const fallback = computed(() => (option.default === undefined ? undefined : toMacroText(option.default)));
const text = computed(() => (typeof value === "string" ? value : undefined));
const texts = computed(() => (Array.isArray(value) ? value.map(String) : undefined));
</script>

<template>
  <CheckField
    v-if="option.type === 'boolean'"
    v-bind="field"
    :model-value="typeof value === 'boolean' ? value : undefined"
    :fallback="option.default === true"
  />
  <NumberField
    v-else-if="option.type === 'number'"
    v-bind="field"
    :model-value="typeof value === 'number' ? value : undefined"
    :placeholder="fallback"
    :min="option.min"
    :max="option.max"
    :fractional="!option.integer"
  />
  <SelectField
    v-else-if="option.type === 'enum'"
    v-bind="field"
    :model-value="text"
    :options="Object.fromEntries(option.values?.map((choice) => [choice, choice]) ?? [])"
    :fallback
  />
  <ChoicesField
    v-else-if="option.type === 'stringArray' && option.values"
    v-bind="field"
    :model-value="texts"
    :options="option.values"
  />
  <ChipsField v-else-if="option.type === 'stringArray'" v-bind="field" :model-value="texts" verbatim />
  <TextField v-else v-bind="field" :model-value="text" :placeholder="fallback" :suggestions :multiline="!suggestions" />
</template>
