<script setup lang="ts">
import { computed } from "vue";
import { BENCH_PLACES, type BenchPlace } from "../../shared/bench.ts";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import SelectField from "../forms/SelectField.vue";
import { formatList, t } from "../i18n/index.ts";
import type { Entry } from "../lists/entries.ts";
import { useTrial } from "../preview/trial.ts";
import MarkedText from "../ui/MarkedText.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import { useStored } from "../ui/stored.ts";
import { failureText } from "../workspace/places.ts";
import { roleLabel, type RuleFile } from "./rule.ts";

const SHOWN_MESSAGES = 30;

const { entry } = defineProps<{ entry: Entry<RuleFile> }>();
const draft = useDraft();
const trial = useTrial();
const subject = useStored<"sample" | "history">("bench-subject", "sample");
const sample = useStored("bench-sample", "");
const place = useStored<BenchPlace>("bench-place", "message");

const hasSubject = computed(() => Boolean(subject.value === "history" ? trial.sessionId : sample.value));
const input = computed(() => {
  const stack = draft.heritage ? draft.stack : draft.settled.stack;
  if (!stack?.regex?.rules?.[entry.index]?.pattern) return undefined;
  const onSample = subject.value === "sample" ? { text: sample.value, place: place.value } : undefined;
  return { ...draft.source, rule: entry.index, sample: onSample, sessionId: trial.sessionId };
});
const { data, error } = useQuery(
  ["requests"],
  () => input.value,
  (wanted) =>
    api.regex.bench.query(wanted).catch((failure: unknown) => {
      throw new Error(failureText(failure, draft.stack));
    }),
);

const places = computed(() => Object.fromEntries(BENCH_PLACES.map((it) => [it, t(`place.${it}`)])));
const results = computed(() => (hasSubject.value && data.value?.results) || []);
const matchCount = computed(() => results.value.reduce((sum, result) => sum + result.matchCount, 0));
const isOutOfReach = computed(() => subject.value === "sample" && data.value?.missed.includes(place.value));
const gaps = computed(() => {
  const { enabled, minDepth, maxDepth, maxMessages, maxChars } = entry.value;
  if (enabled === false) return t("bench.disabled");
  const missed = data.value?.missed.map((it) => t(`place.${it}`)) ?? [];
  if (minDepth || (maxDepth ?? maxMessages ?? maxChars) !== undefined) missed.push(t("bench.beyondLimits"));
  return missed.length ? t("bench.missed", { places: formatList(missed) }) : undefined;
});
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
    <template v-if="subject === 'sample'">
      <textarea
        v-model="sample"
        class="input code"
        :placeholder="t('bench.placeholder')"
        :aria-label="t('bench.sample')"
        spellcheck="false"
        data-scratch
      />
      <SelectField v-model="place" :label="t('bench.place')" :options="places" />
    </template>
    <p v-else-if="!trial.sessionId" class="small muted">{{ t("bench.needsPi") }}</p>
    <template v-if="input">
      <NoteBanner v-if="error" level="error" :text="error" />
      <template v-else-if="data">
        <p v-if="hasSubject" class="small muted" role="status">
          {{ isOutOfReach && !matchCount ? t("bench.outOfReach") : t("bench.matches", { count: matchCount }) }}
          {{ results.length > SHOWN_MESSAGES ? t("bench.newest", { count: SHOWN_MESSAGES }) : "" }}
        </p>
        <div v-if="results.length" class="results" tabindex="0" role="group" :aria-label="t('bench.results')">
          <dl
            v-for="({ role, before, after, matches }, index) in results.slice(-SHOWN_MESSAGES)"
            :key="index"
            class="card"
          >
            <dt class="small muted">
              {{ t("bench.before") }}{{ subject === "history" ? ` · ${roleLabel(role)}` : "" }}
            </dt>
            <dd class="verbatim"><MarkedText :text="before" :spans="matches" /></dd>
            <dt class="small muted">{{ t("bench.after") }}</dt>
            <dd class="verbatim">{{ after }}</dd>
          </dl>
        </div>
        <NoteBanner v-if="gaps" class="small" level="warning" :text="gaps" />
        <p class="small muted">{{ t("bench.never") }}</p>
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
