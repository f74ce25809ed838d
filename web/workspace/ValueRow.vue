<script setup lang="ts">
import { Braces, Trash2 } from "@lucide/vue";
import { computed, ref, watch } from "vue";
import type { Syntax } from "../code/macro-spans.ts";
import NameField from "../forms/NameField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";

const { name, value, taken, syntax, isInherited } = defineProps<{
  name: string;
  value: unknown;
  taken: string[];
  syntax: Syntax;
  allowsJson: boolean;
  isInherited: boolean;
}>();
const emit = defineEmits<{ rename: [name: string]; change: [value: unknown]; remove: [] }>();

/** The user asked to see a text as JSON. Any other value always shows that way. */
const prefersJson = ref(false);
const isJson = computed(() => prefersJson.value || typeof value !== "string");
const text = computed(() => (isJson.value ? JSON.stringify(value, null, 2) : String(value)));

watch(
  () => name,
  () => (prefersJson.value = false),
);

function refuseName(next: string): string | undefined {
  if (isInherited) return t("inherit.nameFixed");
  if (!next) return t("values.nameMissing");
  if (syntax === "templates" ? !/^[A-Za-z_][\w-]*$/.test(next) : /::|[{}]/.test(next))
    return t(syntax === "templates" ? "values.notPath" : "values.notMacro");
  return taken.includes(next) ? t("values.nameTaken", { name: next }) : undefined;
}

function refuseValue(next: string): string | undefined {
  try {
    if (isJson.value) JSON.parse(next);
    return undefined;
  } catch {
    return t("values.notJson");
  }
}

function change(next = ""): void {
  prefersJson.value = isJson.value;
  emit("change", isJson.value ? JSON.parse(next) : next);
}

function toggleJson(): void {
  const wasJson = isJson.value;
  if (typeof value !== "string") emit("change", JSON.stringify(value));
  prefersJson.value = !wasJson;
}
</script>

<template>
  <li class="value row">
    <NameField
      class="name"
      :model-value="name"
      :label="t('common.name')"
      :refuse="refuseName"
      code
      unlabelled
      @update:model-value="emit('rename', $event)"
    />
    <TextField
      class="grow"
      :model-value="text"
      :label="t('values.valueOf', { name })"
      :placeholder="t('values.value')"
      :refuse="refuseValue"
      code
      multiline
      unlabelled
      @update:model-value="change"
    />
    <IconButton
      v-if="allowsJson"
      :icon="Braces"
      :label="t('values.asJson', { name })"
      :aria-pressed="isJson"
      @click="toggleJson"
    />
    <IconButton :icon="Trash2" :label="t('common.remove', { name })" @click="emit('remove')" />
  </li>
</template>

<style scoped>
.value {
  align-items: start;
}

.name {
  flex: 0 0 28%;
}
</style>
