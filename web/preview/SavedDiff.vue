<script setup lang="ts">
import { requestText, settingsText } from "../../shared/preview-text.ts";
import type { Preview } from "../../shared/preview.ts";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import DiffView from "../ui/DiffView.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useTrial } from "./trial.ts";

defineProps<{ request: Preview }>();
const draft = useDraft();
const trial = useTrial();

const textOf = (view: Preview): string => [requestText(view), settingsText(view)].filter(Boolean).join("\n");

const { data: saved, error } = useQuery(
  ["sessions", "requests", "modules"],
  () => draft.saved && { ...trial.input, id: draft.saved.selector, text: draft.saved.text },
  async (input) => textOf(await api.preview.query(input)),
);
</script>

<template>
  <NoteBanner v-if="error" level="warning" :text="t('preview.savedFails', { reason: error })" />
  <DiffView
    v-else-if="saved !== undefined"
    :before="saved"
    :after="textOf(request)"
    :before-label="t('diff.saved')"
    :after-label="t('diff.draft')"
  />
</template>
