<script setup lang="ts">
import { FolderUp } from "@lucide/vue";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import { startImport } from "./start.ts";

function choose(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
  input.onchange = () => input.files?.length && startImport([...input.files]);
  input.click();
}
</script>

<template>
  <IconButton :icon="FolderUp" :label="t('import.folder')" @click="choose" />
</template>
