<script setup lang="ts">
import { computed, watch } from "vue";
import { parseSelector } from "../../shared/selector.ts";
import { api } from "../connection/api.ts";
import CheckField from "../forms/CheckField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import { useLibrary } from "../library/store.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import ImportOptions from "./ImportOptions.vue";
import { useImportPlan } from "./plan.ts";
import ReportText from "./ReportText.vue";
import type { Upload } from "./upload.ts";

const SHOWN_PROBLEMS = 3;

const props = defineProps<{ upload: Upload }>();
const library = useLibrary();
const navigation = useNavigation();
const notices = useNotices();
const plan = useImportPlan(props.upload);

const problems = computed(() =>
  plan.outcome?.diagnostics
    .filter(({ level }) => level !== "advice")
    .slice(0, SHOWN_PROBLEMS)
    .map(({ level, path, message }) => ({ level, message: [path, message].filter(Boolean).join(": ") })),
);

// Leave to overwrite is for one stack, and not for whichever is named next.
watch(
  () => plan.request.id,
  () => (plan.choices.overwrite = undefined),
);

async function submit(): Promise<void> {
  const { selector, id, file } = await api.stacks.import.mutate({ ...plan.request, overwrite: plan.choices.overwrite });
  await library.open({ scope: parseSelector(selector).scope ?? "project", file });
  navigation.view = "stacks";
  notices.tell(t("import.done", { id }));
}
</script>

<template>
  <ModalDialog
    :title="t('import.title', { name: upload.fileName })"
    :description="t('import.why')"
    :wide="Boolean(plan.outcome?.report)"
    :submit
  >
    <div v-if="plan.found" class="halves">
      <div class="form options">
        <p>
          <span class="tag" data-tone="user">{{ t(`import.${plan.found.kind}`) }}</span>
        </p>
        <ImportOptions :model-value="plan.choices" :found="plan.found" />
        <CheckField
          v-if="plan.outcome?.exists && plan.found.kind !== 'regex'"
          v-model="plan.choices.overwrite"
          :label="t('import.overwrite', { id: plan.outcome.id })"
          :hint="t('import.overwriteHint')"
        />
        <FieldNotes :problems />
      </div>
      <div v-if="plan.outcome?.report" class="card column outcome"><ReportText :markdown="plan.outcome.report" /></div>
    </div>
    <p v-else-if="!plan.error" class="muted" role="status">{{ t("import.reading") }}</p>
    <NoteBanner v-if="plan.error" level="error" :text="plan.error" />
    <template #actions>
      <button class="button primary" :disabled="!plan.isReady">{{ t("import.button") }}</button>
    </template>
  </ModalDialog>
</template>

<style scoped>
.halves {
  display: flex;
  gap: 20px;
}

.options {
  flex: 1;
  min-width: 0;
  padding: 0;
}

.outcome {
  flex: 2;
  height: 52vh;
}
</style>
