<script setup lang="ts">
import { computed, watch } from "vue";
import { parseSelector } from "../../shared/selector.ts";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import CheckField from "../forms/CheckField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";
import { useLibrary } from "../library/store.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import { baseName } from "../ui/files.ts";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { withPlace } from "../workspace/places.ts";
import ImportOptions from "./ImportOptions.vue";
import { joinsStack, useImportPlan } from "./plan.ts";
import ReportText from "./ReportText.vue";
import type { Upload } from "./upload.ts";

const SHOWN_PROBLEMS = 3;

const props = defineProps<{ upload: Upload; card?: Upload }>();
const library = useLibrary();
const sessions = useSessions();
const navigation = useNavigation();
const notices = useNotices();
const plan = useImportPlan(props.upload);

const problems = computed(() =>
  plan.outcome?.diagnostics
    .filter(({ level }) => level !== "advice")
    .slice(0, SHOWN_PROBLEMS)
    .map((problem) => withPlace(problem)),
);

/** The stacks that the import changes or replaces. */
const replaced = computed(() =>
  (plan.outcome ? (plan.outcome.stacks ?? [plan.outcome]) : []).filter(({ exists }) => exists),
);
const taken = computed(() =>
  replaced.value.filter(({ selector }) => selector !== plan.request.into).map(({ id }) => id),
);
const { data: existing } = useQuery(
  ["stacks"],
  () => replaced.value.map(({ selector }) => selector),
  (ids) => Promise.all(ids.map((id) => api.stacks.get.query({ id }))),
);
/** How the import takes effect with no one activating it, if it does. */
const effect = computed(() => {
  const names = replaced.value
    .flatMap(({ selector }) => sessions.running(selector))
    .map(({ id }) => sessions.nameOf(id));
  if (names.length) return t("import.inUse", { names: names.join(", ") });
  const activates = existing.value?.some(({ stack, file }) => stack?.autoActivate ?? baseName(file) === "default.json");
  return activates ? t("import.activatesItself") : undefined;
});

watch(
  () => props.card,
  (card) => (plan.choices.card = card),
);

// Leave to overwrite is for one stack, and not for whichever is named next.
watch(
  () => plan.request.id ?? plan.request.into,
  () => (plan.choices.overwrite = undefined),
);

async function submit(): Promise<void> {
  const {
    selector,
    id,
    file,
    stacks = [{ id }],
  } = await api.stacks.import.mutate({ ...plan.request, overwrite: plan.choices.overwrite });
  await library.open({ scope: parseSelector(selector).scope ?? "project", file });
  navigation.view = "stacks";
  notices.tell(t("import.done", { id: stacks.map((stack) => stack.id).join(", ") }));
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog
    :title="t('import.title', { name: upload.fileName })"
    :description="t(replaced.length ? 'import.whyExisting' : 'import.why')"
    :error="plan.error"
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
          v-if="taken.length && !joinsStack(plan.found)"
          v-model="plan.choices.overwrite"
          :label="t('import.overwrite', { id: taken.join(', ') })"
          :hint="t('import.overwriteHint')"
        />
        <CheckField
          v-else-if="plan.outcome?.lorebook?.replaces"
          v-model="plan.choices.overwrite"
          :label="t('import.overwriteBook', { name: plan.outcome.lorebook.name })"
        />
        <CheckField
          v-else-if="plan.found.counts?.rules"
          v-model="plan.choices.overwrite"
          :label="t('import.overwriteRules')"
        />
        <NoteBanner v-if="effect" level="warning" :text="effect" />
        <FieldNotes :problems />
      </div>
      <div v-if="plan.outcome?.report" class="card column outcome"><ReportText :markdown="plan.outcome.report" /></div>
    </div>
    <p v-else-if="!plan.error" class="muted" role="status">{{ t("import.reading") }}</p>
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

@media (max-width: 720px) {
  .halves {
    flex-direction: column;
  }

  .outcome {
    flex: none;
  }
}
</style>
