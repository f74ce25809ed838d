<script setup lang="ts">
import { computed } from "vue";
import { dollars } from "../../shared/requests.ts";
import { formatNumber, t } from "../i18n/index.ts";
import NoteBanner from "../ui/NoteBanner.vue";
import type { Outcome } from "./outcome.ts";

const { outcome } = defineProps<{ title: string; outcome?: Outcome }>();

const reply = computed(() => (outcome?.state === "answered" ? outcome.reply : undefined));
const bill = computed(() => {
  if (!reply.value) return "";
  const { input, output, cacheRead, cacheWrite, cost } = reply.value.usage;
  return t("try.bill", {
    input: formatNumber(input + cacheRead + cacheWrite),
    cached: formatNumber(cacheRead),
    output: formatNumber(output),
    cost: dollars(cost),
    seconds: reply.value.seconds.toFixed(1),
  });
});
</script>

<template>
  <section class="tried" :aria-label="title" :aria-busy="outcome?.state === 'waiting'" aria-live="polite">
    <div class="row">
      <h3>{{ title }}</h3>
      <span v-if="reply" class="grow clip muted small">{{ reply.model }}</span>
    </div>
    <template v-if="reply">
      <p class="muted small">{{ bill }}</p>
      <NoteBanner v-if="reply.error" level="error" :text="t('requests.failure', { error: reply.error })" />
      <details v-if="reply.thinking">
        <summary>{{ t("try.thinking") }}</summary>
        <p class="said muted">{{ reply.thinking }}</p>
      </details>
      <p v-if="reply.text" class="said">{{ reply.text }}</p>
      <div v-for="(call, index) in reply.calls" :key="index">
        <p class="muted small">{{ t("try.call", { name: call.name }) }}</p>
        <code class="said">{{ call.arguments }}</code>
      </div>
      <NoteBanner v-if="reply.isCutShort" level="warning" :text="t('try.cutShort')" />
    </template>
    <NoteBanner v-else-if="outcome?.state === 'failed'" level="error" :text="outcome.error" />
    <p v-else-if="outcome?.state !== 'answered'" class="muted">{{ t(`try.${outcome?.state ?? "unsent"}`) }}</p>
  </section>
</template>

<style scoped>
.tried {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 8px;
  min-height: 140px;
  padding: 10px 12px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

.row {
  gap: 10px;
}

.said {
  white-space: pre-wrap;
}
</style>
