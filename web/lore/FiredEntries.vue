<script setup lang="ts">
import { computed } from "vue";
import type { FiredEntry, LoreReport } from "../../shared/lore.ts";
import { formatNumber, t } from "../i18n/index.ts";

const { report } = defineProps<{ report: LoreReport }>();
defineEmits<{ pick: [entry: FiredEntry] }>();

const summary = computed(() => {
  const cut = report.entries.filter(({ outcome }) => outcome === "cut").length;
  return t("lore.summary", { fired: report.entries.length - cut, cut });
});

function causeOf({ cause, keys, pass }: FiredEntry): string {
  const why = t(`lore.${cause}Cause`, { keys: keys.join(" + ") });
  return pass > 1 ? t("lore.inPass", { why, pass }) : why;
}
</script>

<template>
  <details class="small">
    <summary>{{ summary }}</summary>
    <ul :aria-label="t('lore.fired')">
      <li v-for="entry in report.entries" :key="`${entry.book} ${entry.uid}`">
        <button type="button" class="pick" :title="entry.book" @click="$emit('pick', entry)">
          <span class="row">
            <span class="clip">{{ entry.title }}</span>
            <span class="grow clip muted">{{ causeOf(entry) }}</span>
            <span class="muted number">{{ formatNumber(entry.tokens) }}</span>
            <span class="tag" :data-tone="entry.outcome === 'sent' ? 'user' : 'plain'">{{
              t(`lore.${entry.outcome}`)
            }}</span>
          </span>
        </button>
      </li>
    </ul>
    <p v-if="report.budget !== undefined" class="muted">
      {{ t("lore.budgetIs", { tokens: formatNumber(report.budget) }) }}
    </p>
  </details>
</template>

<style scoped>
details {
  flex: none;
  max-height: 30vh;
  overflow: auto;
}

summary,
p {
  padding: 5px 12px;
}

summary {
  cursor: pointer;
}
</style>
