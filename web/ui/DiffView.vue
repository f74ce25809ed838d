<script setup lang="ts">
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import { diffRows } from "./diff-rows.ts";
import MarkedText from "./MarkedText.vue";

const { before, after } = defineProps<{
  before: string;
  after: string;
  beforeLabel: string;
  afterLabel: string;
  /** A label for the place where the two first differ. */
  firstChange?: string;
}>();

const rows = computed(() => diffRows(before, after));
const firstChanged = computed(() => rows.value.findIndex(({ kind }) => kind === "changed"));
</script>

<template>
  <p v-if="!rows.length" class="empty">{{ t("diff.none") }}</p>
  <div v-else class="diff scroll" tabindex="0" role="group" :aria-label="t('diff.label')">
    <div class="legend small">
      <span class="toned" data-tone="error">− {{ beforeLabel }}</span>
      <span class="toned" data-tone="good">+ {{ afterLabel }}</span>
    </div>
    <template v-for="(row, index) in rows" :key="index">
      <p v-if="firstChange && index === firstChanged" class="marker small" data-tone="warning">{{ firstChange }}</p>
      <p v-if="row.kind === 'skipped'" class="skipped small muted">{{ t("diff.skipped", { count: row.count }) }}</p>
      <div v-else-if="row.kind === 'same'" class="pair verbatim muted">
        <div>{{ row.text }}</div>
        <div class="twin" aria-hidden="true">{{ row.text }}</div>
      </div>
      <div v-else class="pair verbatim">
        <del v-if="row.before" data-tone="error"><MarkedText v-bind="row.before" /></del>
        <ins v-if="row.after" data-tone="good"><MarkedText v-bind="row.after" /></ins>
      </div>
    </template>
  </div>
</template>

<style scoped>
.diff {
  container-type: inline-size;
  background: var(--surface);
}

.legend {
  position: sticky;
  top: 0;
  z-index: 1;
  display: flex;
  border-bottom: 1px solid var(--line);
  background: var(--surface);
  font-weight: 600;
}

.legend > * {
  padding: 5px 8px;
}

.pair > * {
  position: relative;
  display: block;
  min-height: 1lh;
  padding: 0 8px 0 22px;
  text-decoration: none;
}

.pair > [data-tone] {
  background: var(--tone-soft);
}

.pair > [data-tone]::before {
  position: absolute;
  left: 8px;
  color: var(--tone);
  content: "+";
}

.pair > del[data-tone]::before {
  content: "−";
}

.pair :deep(mark) {
  background: color-mix(in srgb, var(--tone) 24%, transparent);
}

.pair > .twin {
  display: none;
}

.skipped {
  padding: 2px 22px;
  background: var(--surface-sunken);
}

.marker {
  padding: 2px 8px;
  border-top: 2px solid var(--tone);
  background: var(--tone-soft);
  color: var(--tone);
  font-weight: 600;
}

@container (min-width: 680px) {
  .legend > * {
    flex: 1;
  }

  .pair {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }

  .pair > :is(ins, .twin) {
    display: block;
    grid-column: 2;
  }
}
</style>
