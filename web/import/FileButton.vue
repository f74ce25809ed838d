<script setup lang="ts">
import { Upload } from "@lucide/vue";
import { ACCEPTED_FILES } from "./upload.ts";

defineProps<{ label: string }>();
const emit = defineEmits<{ pick: [file: File] }>();

// A new input each time, so that picking the same file again counts as a change.
function choose(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ACCEPTED_FILES });
  input.onchange = () => input.files?.[0] && emit("pick", input.files[0]);
  input.click();
}
</script>

<template>
  <button type="button" class="button" @click="choose"><Upload />{{ label }}</button>
</template>
