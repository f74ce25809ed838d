<script setup lang="ts">
import { computed } from "vue";
import CodeEditor from "../code/CodeEditor.vue";
import { jsonLanguage } from "../code/json-language.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { useProblems } from "../preview/problems.ts";
import { useNavigation } from "../shell/navigation.ts";
import { offsetOf } from "./tabs.ts";

const draft = useDraft();
const problems = useProblems();
const navigation = useNavigation();

const TOKEN = /"(?:[^"\\\n]|\\.)*"|[\w.-]+|\S/y;

const marks = computed(() => {
  if (!problems.isCurrent) return undefined;
  const { text } = draft.current;
  return problems.all
    .filter(({ line }) => line !== undefined)
    .map((problem) => {
      const start = (TOKEN.lastIndex = offsetOf(text, problem));
      const length = problem.span ? problem.span.end - problem.span.start : (TOKEN.exec(text)?.[0].length ?? 0);
      return { ...problem, span: { start, end: start + length } };
    });
});
</script>

<template>
  <CodeEditor
    :key="String(draft.isReadOnly)"
    :readonly="draft.isReadOnly"
    :model-value="draft.current.text"
    :label="t('workspace.rawJson')"
    :extensions="jsonLanguage"
    :problems="marks"
    :cursor="navigation.cursor"
    @update:model-value="draft.type"
    @cursor-moved="navigation.cursor = undefined"
  />
</template>
