<script setup lang="ts">
import { computed } from "vue";
import { formatPath } from "../../shared/json.ts";
import CodeEditor from "../code/CodeEditor.vue";
import type { Vocabulary } from "../code/completion.ts";
import { templateLanguage } from "../code/template-language.ts";
import { api } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import type { Entry } from "../lists/entries.ts";
import { useProblems } from "../preview/problems.ts";
import { usePreview } from "../preview/store.ts";
import { useTrial } from "../preview/trial.ts";
import { useNavigation } from "../shell/navigation.ts";
import { type ItemFile, syntaxOf } from "./item.ts";

const { entry } = defineProps<{ entry: Entry<ItemFile> }>();
const draft = useDraft();
const problems = useProblems();
const navigation = useNavigation();
const preview = usePreview();
const trial = useTrial();

const path = computed(() => [...entry.path, "content"]);
const syntax = computed(() => syntaxOf(draft.stack));
const found = computed(() => problems.under(formatPath(path.value)));
const marks = computed(() =>
  problems.isCurrent ? found.value.flatMap(({ span, ...rest }) => (span ? [{ ...rest, span }] : [])) : undefined,
);

async function vocabulary(): Promise<Vocabulary> {
  const { names, filters } = await api.catalog.query({ text: draft.current.text, sessionId: trial.sessionId });
  return { names, filters, tools: preview.available?.tools ?? [] };
}
</script>

<template>
  <div class="block column">
    <div class="row small muted">
      <span class="grow title">{{ t("items.text") }}</span>
      <span>{{ t("items.completionHint", { braces: "\{\{" }) }}</span>
    </div>
    <CodeEditor
      :key="syntax"
      class="input"
      :model-value="entry.value.content ?? ''"
      :label="t('items.text')"
      :extensions="templateLanguage(syntax, vocabulary)"
      :problems="marks"
      :cursor="navigation.cursor"
      @update:model-value="draft.set(path, $event, '')"
      @cursor-moved="navigation.cursor = undefined"
    />
    <FieldNotes :problems="found" />
  </div>
</template>

<style scoped>
.block {
  flex: 1 0 auto;
  gap: 3px;
  height: auto;
}

.title {
  font-weight: 500;
}

.input {
  min-height: 160px;
}

.input:focus-within {
  outline: 2px solid var(--accent);
}
</style>
