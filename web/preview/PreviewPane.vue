<script setup lang="ts">
import { DialogContent, DialogDescription, DialogPortal, DialogRoot, DialogTitle } from "reka-ui";
import { t } from "../i18n/index.ts";
import PreviewContent from "./PreviewContent.vue";
import { usePreview } from "./store.ts";

const preview = usePreview();
</script>

<template>
  <PreviewContent />
  <DialogRoot v-model:open="preview.isFullScreen">
    <DialogPortal>
      <DialogContent class="full-screen">
        <DialogTitle class="unseen">{{ t("preview.title") }}</DialogTitle>
        <DialogDescription class="unseen">{{ t("preview.request") }}</DialogDescription>
        <PreviewContent />
      </DialogContent>
    </DialogPortal>
  </DialogRoot>
</template>

<style>
.full-screen {
  position: fixed;
  inset: 0;
  z-index: 10;
}

.full-screen .request {
  padding-inline: max(10px, 50% - 480px);
}
</style>
