<script setup lang="ts">
import { CircleCheck, X } from "@lucide/vue";
import { watch } from "vue";
import { useConnection } from "../connection/connection.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import LevelIcon from "../ui/LevelIcon.vue";
import { useNavigation } from "./navigation.ts";
import { useNotices } from "./notices.ts";

const notices = useNotices();
const draft = useDraft();
const navigation = useNavigation();
const connection = useConnection();

watch([() => draft.current, () => navigation.view, () => navigation.dialog], notices.dismissFailure, { flush: "sync" });
watch(
  () => connection.status,
  (status) => status === "live" && notices.dismissFailure(),
);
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
