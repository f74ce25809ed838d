<script setup lang="ts">
import { LORE_DEFAULTS } from "../../shared/lorebook.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import CheckField from "../forms/CheckField.vue";
import ChipsField from "../forms/ChipsField.vue";
import NumberField from "../forms/NumberField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";

const SWITCHES = ["speakerNames", "recursive", "caseSensitive", "matchWholeWords", "useGroupScoring"] as const;

const draft = useDraft();
const field = useFields(
  () => draft.stack?.lore,
  () => ["lore"],
);
</script>

<template>
  <div class="scroll">
    <div class="settings form">
      <ChipsField v-bind="field('books')" :label="t('lore.books')" :hint="t('lore.booksHint')" verbatim />
      <TextField
        v-bind="field('characterBook')"
        :label="t('lore.characterBook')"
        :suggestions="draft.stack?.lore?.books"
      />
      <ChipsField v-bind="field('characterTags')" :label="t('lore.characterTags')" verbatim />
      <NumberField v-bind="field('budget')" :label="t('lore.budget')" :hint="t('lore.budgetHint')" :min="0" />
      <NumberField
        v-bind="field('scanDepth')"
        :label="t('lore.scanDepth')"
        :placeholder="String(LORE_DEFAULTS.scanDepth)"
        :min="0"
      />
      <CheckField
        v-for="name in SWITCHES"
        :key="name"
        v-bind="field(name, LORE_DEFAULTS[name])"
        :label="t(`lore.${name}`)"
      />
    </div>
  </div>
</template>
