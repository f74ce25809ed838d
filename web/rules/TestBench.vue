<script setup lang="ts">
import { computed } from "vue";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { t } from "../i18n/index.ts";
import { useTrial } from "../preview/trial.ts";
import MarkedText from "../ui/MarkedText.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import { useStored } from "../ui/stored.ts";
import type { RuleFile } from "./rule.ts";

const SHOWN_MESSAGES = 30;

const { rule } = defineProps<{ rule: RuleFile }>();
const trial = useTrial();
const subject = useStored<"sample" | "history">("bench-subject", "sample");
const sample = useStored("bench-sample", "");

const input = computed(() => {
  if (!rule.pattern) return undefined;
  if (subject.value === "history") return trial.sessionId ? { rule, sessionId: trial.sessionId } : undefined;
  return sample.value ? { rule, text: sample.value } : undefined;
});
const { data: results, error } = useQuery(
  ["requests"],
  () => input.value,
  (wanted) => api.regex.test.query(wanted),
);
const matchCount = computed(() => results.value?.reduce((sum, result) => sum + result.matchCount, 0) ?? 0);
</script>

<template>
  <section class="bench card sunken form" :aria-label="t('bench.title')">
    <div class="row">
      <h4 class="caption grow clip">{{ t("bench.title") }}</h4>
      <SegmentedSwitch
        v-model="subject"
        :label="t('bench.subject')"
        :options="{ sample: t('bench.sample'), history: t('bench.history') }"
      />
    </div>
    <textarea
      v-if="subject === 'sample'"
      v-model="sample"
      class="input code"
      :placeholder="t('bench.placeholder')"
      :aria-label="t('bench.sample')"
      spellcheck="false"
      data-scratch
    />
    <p v-else-if="!trial.sessionId" class="small muted">{{ t("bench.needsPi") }}</p>
    <template v-if="input">
      <NoteBanner v-if="error" level="error" :text="error" />
      <template v-else-if="results">
        <p class="small muted" role="status">
          {{ t("bench.matches", { count: matchCount }) }}
          {{ results.length > SHOWN_MESSAGES ? t("bench.newest", { count: SHOWN_MESSAGES }) : "" }}
        </p>
        <div v-if="matchCount" class="results" tabindex="0" role="group" :aria-label="t('bench.results')">
          <dl
            v-for="({ role, before, after, matches }, index) in results.slice(-SHOWN_MESSAGES)"
            :key="index"
            class="card"
          >
            <dt class="small muted">{{ t("bench.before") }}{{ subject === "history" ? ` · ${role}` : "" }}</dt>
            <dd class="verbatim"><MarkedText :text="before" :spans="matches" /></dd>
            <dt class="small muted">{{ t("bench.after") }}</dt>
            <dd class="verbatim">{{ after }}</dd>
          </dl>
        </div>
      </template>
    </template>
  </section>
</template>

<style scoped>
.bench {
  gap: 6px;
  padding: 8px 10px 10px;
  background: var(--surface-sunken);
}

.results {
  display: grid;
  gap: 6px;
  max-height: 280px;
  overflow: auto;
}

dl {
  padding: 2px 8px 6px;
}

dt {
  margin-top: 4px;
}
</style>
