<script setup lang="ts">
import { GitCompareArrows, Maximize2, Minimize2 } from "@lucide/vue";
import { computed } from "vue";
import { requestText } from "../../shared/preview-text.ts";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";
import FiredEntries from "../lore/FiredEntries.vue";
import { useLore } from "../lore/store.ts";
import { useNavigation } from "../shell/navigation.ts";
import CopyButton from "../ui/CopyButton.vue";
import IconButton from "../ui/IconButton.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import RequestSettings from "./RequestSettings.vue";
import RequestText from "./RequestText.vue";
import SavedDiff from "./SavedDiff.vue";
import { usePreview } from "./store.ts";
import TokenBudget from "./TokenBudget.vue";
import { SAMPLE, useTrial } from "./trial.ts";

const preview = usePreview();
const navigation = useNavigation();
const lore = useLore();
const trial = useTrial();
const sessions = useSessions();

const sources = computed(() => ({
  ...Object.fromEntries(sessions.all.map(({ id }) => [id, sessions.nameOf(id)])),
  [SAMPLE]: t("preview.sample"),
}));
</script>

<template>
  <section class="column sunken" :aria-label="t('preview.title')" :aria-busy="preview.pending">
    <div class="bar">
      <h2>{{ t("preview.title") }}</h2>
      <SelectField
        class="source"
        :model-value="trial.sessionId ?? SAMPLE"
        :label="t('preview.against')"
        :options="sources"
        unlabelled
        @update:model-value="trial.chosen = $event"
      />
      <span class="grow" />
      <IconButton
        :icon="GitCompareArrows"
        :label="t('preview.diff')"
        :aria-pressed="preview.showsDiff"
        @click="preview.showsDiff = !preview.showsDiff"
      />
      <CopyButton :disabled="!preview.request" :text="() => (preview.request ? requestText(preview.request) : '')" />
      <IconButton
        :icon="preview.isFullScreen ? Minimize2 : Maximize2"
        :label="t(preview.isFullScreen ? 'preview.leaveFullScreen' : 'preview.fullScreen')"
        @click="preview.isFullScreen = !preview.isFullScreen"
      />
    </div>
    <NoteBanner v-if="preview.compiled?.failure" level="error" :text="preview.compiled.failure" />
    <div class="column grow">
      <template v-if="preview.request">
        <TokenBudget :request="preview.request" />
        <RequestSettings :settings="preview.request.settings" />
        <NoteBanner v-if="preview.compiled?.failure" class="small" level="warning" :text="t('preview.outdated')" />
        <NoteBanner v-else-if="preview.request.sample" class="small" level="advice" :text="t('preview.sampleNote')" />
        <NoteBanner
          v-for="{ code } in preview.request.notes"
          :key="code"
          class="small"
          :level="code === 'stopped' ? 'error' : 'advice'"
          :text="t(`note.${code}`)"
        />
        <FiredEntries v-if="preview.request.lore" :report="preview.request.lore" @pick="lore.show" />
        <SavedDiff v-if="preview.showsDiff" :request="preview.request" />
        <RequestText v-else :request="preview.request" />
      </template>
    </div>
    <div class="trial">
      <textarea
        v-model="trial.message"
        class="input"
        rows="1"
        :placeholder="t('preview.message')"
        :aria-label="t('preview.message')"
        data-scratch
      />
      <SegmentedSwitch
        v-model="trial.request"
        :label="t('preview.kind')"
        :options="{ first: t('kind.first'), followUp: t('kind.follow-up') }"
      />
      <input
        v-if="trial.request === 'followUp'"
        v-model="trial.path"
        class="input code"
        :placeholder="t('preview.path')"
        :aria-label="t('preview.path')"
        :title="t('preview.pathHint')"
        spellcheck="false"
        data-scratch
      />
      <button type="button" class="button" @click="navigation.dialog = { name: 'try' }">{{ t("try.open") }}</button>
    </div>
  </section>
</template>

<style scoped>
h2 {
  flex: none;
  padding: 0 4px 0 2px;
}

.source {
  flex: 0 1 190px;
}

.trial {
  display: flex;
  flex-wrap: wrap;
  align-items: end;
  gap: 6px;
  padding: 8px 10px;
  border-top: 1px solid var(--line);
}

textarea {
  flex: 1 1 200px;
}
</style>
