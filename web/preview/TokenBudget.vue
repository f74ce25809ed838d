<script setup lang="ts">
import { ChevronDown, ChevronRight } from "@lucide/vue";
import { computed, ref } from "vue";
import type { Preview } from "../../shared/preview.ts";
import { formatNumber, t } from "../i18n/index.ts";
import { useNavigation } from "../shell/navigation.ts";
import { usePreview } from "./store.ts";
import TokenBar from "./TokenBar.vue";

const { request } = defineProps<{ request: Preview }>();
const navigation = useNavigation();
const preview = usePreview();
const isOpen = ref(false);

const used = computed(() => (request.contextWindow ? request.tokens.total / request.contextWindow : 0));
const windowText = computed(() =>
  t("tokens.ofWindow", {
    percent: used.value < 0.01 ? "<1" : Math.round(used.value * 100),
    window: formatNumber(request.contextWindow ?? 0),
  }),
);
</script>

<template>
  <div class="budget">
    <div class="row small summary">
      <button
        type="button"
        class="row number"
        :aria-expanded="isOpen"
        :title="t('tokens.byItem')"
        @click="isOpen = !isOpen"
      >
        <component :is="isOpen ? ChevronDown : ChevronRight" class="muted" />
        <strong>{{ t("tokens.total", { total: formatNumber(request.tokens.total) }) }}</strong>
      </button>
      <span class="grow" />
      <template v-if="request.contextWindow">
        <span class="number clip" :class="used > 1 ? 'toned' : 'muted'" data-tone="error">{{ windowText }}</span>
        <span class="window" role="img" :aria-label="windowText">
          <span :class="{ over: used > 1 }" :style="{ width: `${Math.min(used, 1) * 100}%` }" />
        </span>
      </template>
    </div>
    <TokenBar :tokens="request.tokens" :names="preview.itemNames" :with-legend="isOpen" @pick="navigation.showItem" />
  </div>
</template>

<style scoped>
.budget {
  flex: none;
  padding: 4px 10px 10px;
  border-bottom: 1px solid var(--line);
}

.summary {
  margin-bottom: 3px;
}

button {
  flex: none;
  gap: 2px;
  height: 24px;
  margin-left: -3px;
}

.window {
  display: flex;
  flex: 0 3 72px;
  height: 6px;
  overflow: hidden;
  border-radius: 3px;
  background: var(--line);
}

.window > span {
  min-width: 2px;
  background: var(--accent);
}

.window > .over {
  background: var(--error);
}
</style>
