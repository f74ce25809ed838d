<script setup lang="ts">
import { computed } from "vue";
import { billOf, dollars, type LoggedRequest } from "../../shared/requests.ts";
import { formatNumber, formatPercent, t } from "../i18n/index.ts";
import type { Place } from "../shell/navigation.ts";
import LevelIcon from "../ui/LevelIcon.vue";

const { request, names } = defineProps<{ request: LoggedRequest; names?: Map<string, string> }>();
const emit = defineEmits<{ edit: [place: Place] }>();

const figures = computed(() => {
  const { tokens, cache, usage } = request;
  const shown = (count?: number): string => (count === undefined ? "–" : formatNumber(count));
  const shared = cache && t("cache.part", { part: shown(cache.sharedTokens), whole: shown(cache.previousTokens) });
  return {
    estimate: { size: shown(tokens.total), shared: shared ?? shown() },
    reported: {
      cacheRead: shown(usage?.cacheRead),
      cacheWrite: shown(usage?.cacheWrite),
      input: shown(usage?.input),
      output: shown(usage?.output),
      hitRate: usage ? formatPercent(billOf([usage]).hitRate) : shown(),
      cost: usage?.cost === undefined ? shown() : dollars(usage.cost),
    },
  };
});

const cause = computed(() => request.cache?.break);
const itemName = computed(() => names?.get(cause.value?.itemId ?? ""));
const subjects = computed(() => {
  const { itemId: item = "", ruleId: rule = "", macro, section = "" } = cause.value ?? {};
  return { item, rule, section, macro: `{{${macro}}}`, model: request.route ?? request.model ?? "" };
});
const culprit = computed((): { place: Place; label: string } | undefined => {
  const { itemId: item, ruleId: rule } = cause.value ?? {};
  if (rule) return { place: { tab: "regex", rule }, label: t("cache.openRule") };
  return item ? { place: { tab: "items", item }, label: t("cache.openItem") } : undefined;
});
</script>

<template>
  <div class="figures">
    <section v-for="(values, source) in figures" :key="source" class="card" :aria-label="t(`cache.${source}`)">
      <h3 class="caption">{{ t(`cache.${source}`) }}</h3>
      <dl>
        <div v-for="(value, name) in values" :key="name">
          <dt class="small muted">{{ t(`cache.${name}`) }}</dt>
          <dd class="number">{{ value }}</dd>
        </div>
      </dl>
    </section>
  </div>
  <div v-if="cause" class="cause row" data-tone="warning">
    <LevelIcon level="warning" />
    <div class="grow">
      <h3>{{ [t(`cause.${cause.kind}`), itemName].filter(Boolean).join(" · ") }}</h3>
      <p>{{ t(`causeDetail.${cause.kind}`, subjects) }}</p>
      <p class="muted">{{ t(`remedy.${cause.remedyKind}`) }}</p>
    </div>
    <button v-if="culprit" type="button" class="button" @click="emit('edit', culprit.place)">
      {{ culprit.label }}
    </button>
  </div>
  <p v-else-if="request.cache && !request.error" class="cause toned" data-tone="good">{{ t("cache.intact") }}</p>
</template>

<style scoped>
.figures {
  display: flex;
  flex-wrap: wrap;
  gap: 10px;
}

.card {
  flex: 1 1 auto;
  padding: 8px 12px;
}

dl {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 20px;
  margin-top: 4px;
}

dl > div {
  flex: auto;
}

dd {
  font-size: 16px;
  font-weight: 600;
}

.cause {
  align-items: start;
  gap: 8px;
  padding: 8px 12px;
  border-radius: 8px;
  background: var(--tone-soft);
  overflow-wrap: anywhere;
}
</style>
