<script setup lang="ts">
import { computed, nextTick, ref, watch } from "vue";
import { t } from "../i18n/index.ts";
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

/** An id or a key. While the text is refused, the name is the one from before the typing, never a part of the text. */
const { refuse, problems = [] } = defineProps<
  FieldProps & { code?: boolean; refuse: (name: string) => string | undefined }
>();
const model = defineModel<string>({ required: true });

const text = ref(model.value);
const refusal = ref<string>();
const shown = computed(() => (refusal.value ? [{ level: "error" as const, message: refusal.value }] : problems));
let before = model.value;
let isTyping = false;

async function onInput(): Promise<void> {
  const name = text.value.trim();
  const reason = name === before ? undefined : refuse(name);
  refusal.value = reason && `${reason} ${t("common.stays", { name: before })}`;
  isTyping = true;
  model.value = reason ? before : name;
  await nextTick();
  isTyping = false;
}

function showModel(): void {
  text.value = before = model.value;
}

watch(model, () => {
  if (isTyping) return;
  showModel();
  refusal.value = undefined;
});
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :unlabelled :problems="shown">
    <input
      v-bind="control"
      v-model="text"
      class="input"
      :class="{ code }"
      spellcheck="false"
      autocomplete="off"
      data-commits-on-blur
      @input="onInput"
      @blur="showModel"
    />
  </FormField>
</template>
