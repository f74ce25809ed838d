<script setup lang="ts">
import { FileOutput } from "@lucide/vue";
import { computed } from "vue";
import { formatPath } from "../../shared/json.ts";
import CodeEditor from "../code/CodeEditor.vue";
import type { Vocabulary } from "../code/completion.ts";
import { templateLanguage } from "../code/template-language.ts";
import { api } from "../connection/api.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import CheckField from "../forms/CheckField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import type { Entry } from "../lists/entries.ts";
import { useProblems } from "../preview/problems.ts";
import { usePreview } from "../preview/store.ts";
import { useTrial } from "../preview/trial.ts";
import { useNavigation } from "../shell/navigation.ts";
import { baseName } from "../ui/files.ts";
import IconButton from "../ui/IconButton.vue";
import { offsetOf } from "../workspace/tabs.ts";
import { type ItemFile, syntaxOf } from "./item.ts";

const { entry } = defineProps<{ entry: Entry<ItemFile> }>();
const draft = useDraft();
const problems = useProblems();
const navigation = useNavigation();
const preview = usePreview();
const trial = useTrial();

const syntax = computed(() => syntaxOf(draft.stack));
const name = computed(() => (entry.value.content === undefined ? entry.value.file : undefined));
const file = computed(() => (name.value ? draft.fileNamed(name.value) : undefined));
const text = computed(() => file.value?.text ?? entry.value.content ?? "");
const isTemplate = computed(() => entry.value.template ?? !name.value);
const isReadOnly = computed(() => entry.isLocked || (!!name.value && (!file.value || !!file.value.fault)));
const found = computed(() => ["content", "file"].flatMap((key) => problems.under(formatPath([...entry.path, key]))));
const marks = computed(() => {
  if (!problems.isCurrent) return undefined;
  return found.value.flatMap(({ span, inFile, ...rest }) => {
    if (!span) return [];
    // A span leaves out a file's front matter, and its line and column do not.
    const start = file.value && inFile ? offsetOf(text.value, inFile) : span.start;
    return { ...rest, span: { start, end: start + span.end - span.start } };
  });
});
const field = useFields(
  () => entry.value,
  () => entry.path,
);

function write(next: string): void {
  if (file.value) draft.typeInFile(file.value.path, next);
  else draft.set([...entry.path, "content"], next, "");
}

async function vocabulary(): Promise<Vocabulary> {
  const { names, filters } = await api.catalog.query({ ...draft.source, sessionId: trial.sessionId });
  return { names, filters, tools: preview.available?.tools ?? [] };
}
</script>

<template>
  <div class="block column">
    <div class="row small muted">
      <span class="title">{{ t("items.text") }}</span>
      <code class="grow clip" :title="file?.path">{{
        name ?? (entry.isLocked ? baseName(entry.origin?.textFile ?? "") : "")
      }}</code>
      <span v-if="isTemplate" class="clip">{{ t("items.completionHint", { braces: "\{\{" }) }}</span>
      <IconButton
        v-if="!name"
        :icon="FileOutput"
        :label="t('blockFile.move')"
        @click="navigation.dialog = { name: 'move-to-file', item: entry.key }"
      />
    </div>
    <CodeEditor
      :key="`${syntax} ${isTemplate} ${isReadOnly}`"
      class="input"
      :model-value="text"
      :label="t('items.text')"
      :extensions="isTemplate ? templateLanguage(syntax, vocabulary) : []"
      :readonly="isReadOnly"
      :problems="marks"
      :cursor="navigation.cursor"
      @update:model-value="write"
      @cursor-moved="navigation.cursor = undefined"
    />
    <FieldNotes :problems="found" />
    <CheckField
      v-if="name || entry.value.template === false"
      v-bind="field('template', !name)"
      :label="t('blockFile.template')"
    />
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
