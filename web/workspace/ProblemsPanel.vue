<script setup lang="ts">
import { ChevronDown, ChevronUp, CircleCheck } from "@lucide/vue";
import { computed } from "vue";
import { countLevel, type Diagnostic } from "../../shared/diagnostics.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { LEVELS, useProblems } from "../preview/problems.ts";
import { useNavigation } from "../shell/navigation.ts";
import LevelCount from "../ui/LevelCount.vue";
import LevelIcon from "../ui/LevelIcon.vue";
import { placeOf } from "./places.ts";
import { homeOf, offsetOf } from "./tabs.ts";

const problems = useProblems();
const navigation = useNavigation();
const draft = useDraft();

const summary = computed(() => {
  const [worst] = problems.all;
  return worst && !navigation.showsProblems ? `${placeOf(worst, draft.stack)}: ${worst.message}` : t("problems.title");
});

function reveal(problem: Diagnostic): void {
  const tab = draft.stack ? homeOf(problem) : "json";
  if (tab === "details") navigation.showsDetails = true;
  if (!tab || tab === "details") return;
  const { itemId = navigation.place.item, ruleId = navigation.place.rule, span } = problem;
  navigation.go({ tab, item: itemId, rule: ruleId });
  const start = offsetOf(draft.current.text, problem);
  navigation.cursor = tab === "json" ? { start, end: start } : span;
}
</script>

<template>
  <section class="problems small" :aria-label="t('problems.title')">
    <p v-if="!problems.all.length" class="summary row muted">
      <CircleCheck class="toned" data-tone="good" />{{ t("problems.none") }}
    </p>
    <template v-else>
      <button
        type="button"
        class="summary row"
        :aria-expanded="navigation.showsProblems"
        @click="navigation.showsProblems = !navigation.showsProblems"
      >
        <LevelCount v-for="level in LEVELS" :key="level" :level :count="countLevel(problems.all, level)" />
        <span class="grow clip muted">{{ summary }}</span>
        <component :is="navigation.showsProblems ? ChevronDown : ChevronUp" class="muted" />
      </button>
      <ul v-if="navigation.showsProblems">
        <li v-for="(problem, index) in problems.all" :key="index">
          <button type="button" class="problem row" @click="reveal(problem)">
            <LevelIcon :level="problem.level" />
            <span class="grow">
              <strong :title="problem.path">{{ placeOf(problem, draft.stack) }}:</strong> {{ problem.message }}
            </span>
          </button>
        </li>
      </ul>
    </template>
  </section>
</template>

<style scoped>
.problems {
  flex: none;
  border-top: 1px solid var(--line);
}

.summary {
  width: 100%;
  height: 30px;
  padding: 0 12px;
}

ul {
  max-height: 24vh;
  padding-bottom: 4px;
  overflow: auto;
}

.problem {
  align-items: start;
  width: 100%;
  padding: 4px 12px;
  overflow-wrap: anywhere;
}

button:hover {
  background: var(--hover);
}
</style>
