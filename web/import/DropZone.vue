<script setup lang="ts">
import { Upload } from "@lucide/vue";
import { ref } from "vue";
import { t } from "../i18n/index.ts";
import { useNavigation } from "../shell/navigation.ts";
import { addToImport, startImport } from "./start.ts";

const navigation = useNavigation();
const isHovering = ref(false);

/** Takes drags of files ahead of the browser, which would leave the page, and of the text editor, which would paste. */
function onFileDrag(type: "dragover" | "dragleave" | "drop", listener: (event: DragEvent) => void): void {
  const claim = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!navigation.dialog || navigation.dialog.name === "import") listener(event);
  };
  addEventListener(type, claim, { capture: true });
}

onFileDrag("dragover", () => (isHovering.value = true));
onFileDrag("dragleave", ({ relatedTarget }) => (isHovering.value = relatedTarget !== null));
onFileDrag("drop", ({ dataTransfer }) => {
  isHovering.value = false;
  const file = dataTransfer?.files[0];
  if (file) void (navigation.dialog ? addToImport(file) : startImport(file));
});
</script>

<template>
  <p v-if="isHovering" class="zone row"><Upload />{{ t("import.drop") }}</p>
</template>

<style scoped>
.zone {
  position: fixed;
  inset: 8px;
  z-index: 50;
  justify-content: center;
  border: 2px dashed var(--accent);
  border-radius: 12px;
  background: color-mix(in srgb, var(--accent-soft) 90%, transparent);
  color: var(--accent);
  font-size: 16px;
  font-weight: 600;
  pointer-events: none;
}
</style>
