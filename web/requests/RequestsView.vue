<script setup lang="ts">
import { SplitterGroup, SplitterPanel } from "reka-ui";
import { t } from "../i18n/index.ts";
import ResizeHandle from "../ui/ResizeHandle.vue";
import RequestDetail from "./RequestDetail.vue";
import RequestTimeline from "./RequestTimeline.vue";
import { useRequests } from "./store.ts";

const requests = useRequests();
</script>

<template>
  <SplitterGroup direction="horizontal" auto-save-id="requests">
    <SplitterPanel :default-size="30" :min-size="22"><RequestTimeline /></SplitterPanel>
    <ResizeHandle />
    <SplitterPanel :min-size="40">
      <RequestDetail v-if="requests.selected" :request="requests.selected" />
      <div v-else class="empty">
        <h2>{{ t("requests.emptyTitle") }}</h2>
        <p>{{ t("requests.empty") }}</p>
      </div>
    </SplitterPanel>
  </SplitterGroup>
</template>

<style scoped>
.empty {
  max-width: 460px;
  margin: 20vh auto 0;
}

h2 {
  margin-bottom: 4px;
  color: var(--text);
  font-size: 15px;
}
</style>
