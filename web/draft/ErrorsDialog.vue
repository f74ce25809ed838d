<script setup lang="ts">
import { computed } from "vue";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import { saveOrAsk } from "../shell/commands.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import { withPlace } from "../workspace/places.ts";
import { useDraft } from "./store.ts";

const { errors, replacing } = defineProps<{ errors: Diagnostic[]; replacing?: string }>();
const draft = useDraft();

const problems = computed(() => errors.map((error) => withPlace(error, draft.stack)));
const save = (): Promise<boolean> => saveOrAsk({ replacing, despiteErrors: true });
</script>

<template>
  <ModalDialog :title="t('errors.title')" :description="t('errors.why')" :submit="save">
    <FieldNotes :problems />
    <template #actions>
      <button class="button primary">{{ t("errors.save") }}</button>
    </template>
  </ModalDialog>
</template>
