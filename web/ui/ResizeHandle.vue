<script setup lang="ts">
import { SplitterResizeHandle } from "reka-ui";
import { t } from "../i18n/index.ts";
</script>

<template>
  <SplitterResizeHandle class="handle" :aria-label="t('common.resize')" />
</template>

<style scoped>
.handle {
  z-index: 1;
  flex: 0 0 1px;
  background: var(--line);
}

.handle:is([data-state="hover"], [data-state="drag"], :focus-visible) {
  outline: 1px solid var(--accent);
  outline-offset: 0;
  background: var(--accent);
}
</style>
