<script setup lang="ts">
import { CircleCheck, X } from "@lucide/vue";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import LevelIcon from "../ui/LevelIcon.vue";
import { useNotices } from "./notices.ts";

const notices = useNotices();
</script>

<template>
  <div class="region" aria-live="polite">
    <div v-if="notices.notice" class="toast card row" :role="notices.notice.failed ? 'alert' : 'status'">
      <LevelIcon v-if="notices.notice.failed" level="error" />
      <CircleCheck v-else class="toned" data-tone="good" />
      <p>{{ notices.notice.text }}</p>
      <IconButton :icon="X" :label="t('common.dismiss')" @click="notices.dismiss" />
    </div>
  </div>
</template>

<style scoped>
.region {
  position: fixed;
  top: 50px;
  left: 50%;
  z-index: 40;
  translate: -50%;
}

.toast {
  gap: 8px;
  padding: 4px 4px 4px 12px;
  background: var(--surface-raised);
  box-shadow: var(--shadow);
  white-space: pre-line;
  overflow-wrap: anywhere;
}
</style>
