<script setup lang="ts">
import type { LoggedRequest } from "../../shared/requests.ts";
import { parseSelector } from "../../shared/selector.ts";
import { formatNumber, formatTime, t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";

defineProps<{ request: LoggedRequest }>();
const sessions = useSessions();
</script>

<template>
  <button type="button" class="pick">
    <span class="row">
      <span class="number">{{ formatTime(request.at) }}</span>
      <span class="grow clip">{{ t(`kind.${request.kind}`) }}</span>
      <span class="number muted small">{{ t("tokens.total", { total: formatNumber(request.tokens.total) }) }}</span>
    </span>
    <span class="row small">
      <span class="grow clip muted">
        {{ sessions.nameOf(request.sessionId) }} ·
        {{ request.stack ? parseSelector(request.stack.selector).id : t("sessions.noStack") }}
      </span>
      <span v-if="request.hasPayload" class="tag" data-tone="user">{{ t("requests.payload") }}</span>
      <span v-if="request.error" class="tag" data-tone="error">{{ t("requests.failed") }}</span>
      <span v-else-if="request.cache?.break" class="tag" data-tone="warning">{{ t("requests.break") }}</span>
      <span v-else-if="request.cache" class="tag" data-tone="good">{{ t("requests.intact") }}</span>
    </span>
  </button>
</template>

<style scoped>
.pick {
  content-visibility: auto;
  contain-intrinsic-size: auto 37px;
}
</style>
