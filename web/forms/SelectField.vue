<script setup lang="ts">
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

const { options, fallback = "" } = defineProps<
  FieldProps & {
    /** Labels by value. The value "" stands for none. */
    options: Record<string, string>;
    /** What holds while there is no value. */
    fallback?: string;
  }
>();
const model = defineModel<string>();

const chosen = computed({ get: () => model.value ?? fallback, set: (value) => (model.value = value || undefined) });
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :problems :unlabelled>
    <select v-bind="control" v-model="chosen" class="input">
      <option v-if="!Object.hasOwn(options, chosen)" :value="chosen">{{ chosen || t("common.notSet") }}</option>
      <option v-for="(text, value) in options" :key="value" :value>{{ text }}</option>
    </select>
  </FormField>
</template>
