<script setup lang="ts">
import { t } from "../i18n/index.ts";
import VersionList from "./VersionList.vue";

defineProps<{ selector: string }>();
</script>

<template>
  <section class="column" :aria-label="t('library.deleted')">
    <div class="bar">
      <h2 class="clip">{{ selector }}</h2>
      <span class="tag" data-tone="error">{{ t("library.deleted") }}</span>
    </div>
    <VersionList :selector />
  </section>
</template>

<style scoped>
.bar {
  gap: 8px;
  padding-left: 12px;
}
</style>
