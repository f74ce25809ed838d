<script setup lang="ts">
import { computed } from "vue";
import { billOf, dollars } from "../../shared/requests.ts";
import { formatPercent, formatTime, t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";
import { useRequests } from "./store.ts";

const CHARTED_REQUESTS = 60;
/** So that the first few bars are not as wide as the pane. */
const LEAST_COLUMNS = 12;

const { sessionId } = defineProps<{ sessionId: string }>();
const requests = useRequests();
const sessions = useSessions();

/** Those that the provider gave figures for, oldest first. */
const billed = computed(() =>
  requests.all
    .toReversed()
    .flatMap(({ id, at, usage, ...rest }) => (usage && rest.sessionId === sessionId ? [{ id, at, usage }] : [])),
);
const total = computed(() => billOf(billed.value.map(({ usage }) => usage)));
const points = computed(() => billed.value.slice(-CHARTED_REQUESTS).map((it) => ({ ...it, ...billOf([it.usage]) })));
const highestCost = computed(() => Math.max(...points.value.map(({ cost }) => cost)) || 1);
const line = computed(() => points.value.map(({ hitRate }, index) => `${index + 0.5},${1 - hitRate}`).join(" "));

function billText({ cost, hitRate }: ReturnType<typeof billOf>): string {
  return t("bill.figures", { cost: dollars(cost), rate: formatPercent(hitRate) });
}
</script>

<template>
  <section v-if="billed.length" class="bill small" :aria-label="t('bill.title')">
    <h2 class="clip">{{ t("bill.of", { name: sessions.nameOf(sessionId), count: billed.length }) }}</h2>
    <p class="number">{{ billText(total) }}</p>
    <svg
      :viewBox="`0 0 ${Math.max(points.length, LEAST_COLUMNS)} 1`"
      preserveAspectRatio="none"
      role="img"
      :aria-label="t('bill.chart')"
    >
      <g
        v-for="(point, index) in points"
        :key="point.id"
        :class="{ selected: point.id === requests.selected?.id }"
        @click="requests.pick(point.id)"
      >
        <title>{{ formatTime(point.at) }} · {{ billText(point) }}</title>
        <rect class="lane" :x="index" width="1" height="1" />
        <rect
          class="cost"
          :x="index + 0.15"
          :y="1 - point.cost / highestCost"
          width="0.7"
          :height="point.cost / highestCost"
        />
      </g>
      <polyline :points="line" />
    </svg>
    <p class="row muted">
      <span class="key cost" />{{ t("cache.cost") }}<span class="key rate" />{{ t("cache.hitRate") }}
    </p>
  </section>
</template>

<style scoped>
.bill {
  display: grid;
  flex: none;
  gap: 4px;
  padding: 10px 12px;
  border-top: 1px solid var(--line);
}

svg {
  width: 100%;
  height: 56px;
  overflow: visible;
  border-bottom: 1px solid var(--line-strong);
}

.lane {
  fill: transparent;
  cursor: pointer;
}

g:is(:hover, .selected) .lane {
  fill: var(--accent-soft);
}

.cost {
  background: var(--blue);
  fill: var(--blue);
  opacity: 0.55;
}

polyline {
  fill: none;
  stroke: var(--good);
  stroke-width: 2;
  vector-effect: non-scaling-stroke;
  pointer-events: none;
}

.key {
  width: 10px;
  height: 10px;
}

.rate {
  height: 2px;
  margin-left: 8px;
  background: var(--good);
}
</style>
