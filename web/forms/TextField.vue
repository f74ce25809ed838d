<script setup lang="ts">
import { computed, nextTick, ref, watch } from "vue";
import type { FieldProps } from "./field.ts";
import FormField from "./FormField.vue";

const { refuse, problems = [] } = defineProps<
  FieldProps & {
    placeholder?: string;
    suggestions?: readonly string[];
    multiline?: boolean;
    code?: boolean;
    /** Says why a text cannot be taken. The model keeps its last good value meanwhile. */
    refuse?: (text: string) => string | undefined;
  }
>();
/** An empty field is no value. */
const model = defineModel<string>();

const text = ref(model.value ?? "");
const refusal = ref<string>();
const shown = computed(() => (refusal.value ? [{ level: "error" as const, message: refusal.value }] : problems));
let isTyping = false;

async function onInput({ target }: Event): Promise<void> {
  text.value = (target as HTMLInputElement).value;
  refusal.value = refuse?.(text.value);
  if (refusal.value) return;
  // The owner may hand the value back in another spelling, which must not replace what is being typed.
  isTyping = true;
  model.value = text.value || undefined;
  await nextTick();
  isTyping = false;
}

function showModel(): void {
  if (isTyping) return;
  text.value = model.value ?? "";
  refusal.value = undefined;
}

watch(model, showModel);
</script>

<template>
  <FormField v-slot="{ control }" :label :hint :unlabelled :problems="shown">
    <component
      :is="multiline ? 'textarea' : 'input'"
      v-bind="control"
      class="input"
      :class="{ code }"
      :value="text"
      :placeholder
      :spellcheck="!code"
      :list="suggestions && `${control.id}-suggestions`"
      autocomplete="off"
      @input="onInput"
      @blur="text || refusal || showModel()"
    />
    <datalist v-if="suggestions" :id="`${control.id}-suggestions`">
      <option v-for="value in suggestions" :key="value" :value />
    </datalist>
  </FormField>
</template>
