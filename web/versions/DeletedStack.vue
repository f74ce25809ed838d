<script setup lang="ts">
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import NoteBanner from "../ui/NoteBanner.vue";
import VersionList from "./VersionList.vue";

defineProps<{ selector: string }>();
const draft = useDraft();
</script>

<template>
  <section class="column" :aria-label="t('library.deleted')">
    <div class="bar">
      <h2 class="clip" tabindex="-1" data-focus="stack">{{ selector }}</h2>
      <span class="tag" data-tone="error">{{ t("library.deleted") }}</span>
    </div>
    <NoteBanner v-if="draft.hasOrphan(selector)" level="advice" :text="t('otherDraft.waits')" />
    <VersionList :selector />
  </section>
</template>

<style scoped>
.bar {
  gap: 8px;
  padding-left: 12px;
}
</style>
