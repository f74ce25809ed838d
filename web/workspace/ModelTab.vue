<script setup lang="ts">
import { computed } from "vue";
import { SAMPLERS } from "../../shared/sampling.ts";
import { THINKING_LEVELS } from "../../shared/facts.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import { escaped, unescaped } from "../forms/field.ts";
import NumberField from "../forms/NumberField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import { usePreview } from "../preview/store.ts";

const NUMBERS = SAMPLERS.filter((sampler) => sampler !== "stop");
const WHOLE_NUMBERS: string[] = ["topK", "maxTokens", "seed"];

const draft = useDraft();
const preview = usePreview();
const field = useFields(
  () => draft.stack,
  () => [],
);
const sampling = useFields(
  () => draft.stack?.sampling,
  () => ["sampling"],
);
const compaction = useFields(
  () => draft.stack?.compaction,
  () => ["compaction"],
);

const levels = computed(() => ({
  "": t("model.unchanged"),
  ...Object.fromEntries(THINKING_LEVELS.map((level) => [level, level])),
}));
</script>

<template>
  <div class="scroll">
    <div class="settings form">
      <TextField
        v-bind="field('model')"
        :label="t('model.model')"
        :hint="t(preview.available?.models.length ? 'model.modelHint' : 'model.modelNeedsPi')"
        :placeholder="t('model.unchanged')"
        :suggestions="preview.available?.models"
        code
      />
      <SelectField v-bind="field('thinkingLevel')" :label="t('model.thinkingLevel')" :options="levels" />
      <h3>{{ t("model.sampling") }}</h3>
      <p class="small muted">{{ t("model.samplingHint") }}</p>
      <div class="numbers">
        <NumberField
          v-for="sampler in NUMBERS"
          :key="sampler"
          v-bind="sampling(sampler)"
          :label="t(`model.${sampler}`)"
          :fractional="!WHOLE_NUMBERS.includes(sampler)"
        />
      </div>
      <ChipsField
        :model-value="draft.stack?.sampling?.stop?.map(escaped)"
        :problems="sampling('stop').problems"
        :label="t('model.stop')"
        :hint="t('model.stopHint', { escape: '\\n' })"
        verbatim
        @update:model-value="sampling('stop')['onUpdate:modelValue']($event?.map(unescaped))"
      />
      <TextField
        v-bind="compaction('instructions')"
        :label="t('model.compaction')"
        :hint="t('model.compactionHint')"
        multiline
      />
    </div>
  </div>
</template>

<style scoped>
.settings {
  max-width: 40rem;
}

.numbers {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(9rem, 1fr));
  gap: inherit;
}
</style>
