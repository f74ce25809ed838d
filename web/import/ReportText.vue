<script setup lang="ts">
import { computed } from "vue";
import { type MessageKey, t } from "../i18n/index.ts";
import { reportLines, type Run } from "./report-lines.ts";

const { markdown } = defineProps<{ markdown: string }>();

/** A report names the command line's flags. Here the same choices are fields of the import dialog. */
const FIELDS = new Map<string, MessageKey[]>([
  ["--character-id", ["import.order"]],
  ["--into", ["import.into"]],
  ["--overwrite", ["import.overwriteRules"]],
  ["--card", ["import.card"]],
  ["--set", ["import.char", "import.user"]],
  ["--set char=NAME", ["import.char"]],
  ["--set user=NAME", ["import.user"]],
]);

function asField(run: Run): Run {
  const labels = FIELDS.get(run.text)?.map((key) => `“${t(key)}”`);
  return labels ? { text: labels.join(" / "), isCode: false } : run;
}

const lines = computed(() =>
  reportLines(markdown).map(({ kind, runs }) => ({ kind, runs: kind === "note" ? runs.map(asField) : runs })),
);
</script>

<template>
  <div class="report scroll" tabindex="0" role="group" :aria-label="t('import.report')">
    <component
      :is="kind === 'title' ? 'h3' : kind === 'heading' ? 'h4' : 'p'"
      v-for="({ kind, runs }, row) in lines"
      :key="row"
      :class="[kind, { caption: kind === 'heading' }]"
    >
      <component :is="isCode ? 'code' : 'span'" v-for="({ text, isCode }, at) in runs" :key="at">{{ text }}</component>
    </component>
  </div>
</template>

<style scoped>
.report {
  padding: 12px 14px;
  overflow-wrap: anywhere;
}

.heading,
.title:not(:first-child) {
  margin-top: 16px;
}

.note {
  display: list-item;
  max-width: 90ch;
  margin: 6px 0 0 16px;
}

.subject {
  display: inline-block;
  margin: 3px -12px 0 16px;
}

code {
  display: inline-block;
  padding: 0 4px;
  border-radius: 4px;
  background: var(--hover);
}
</style>
