<script setup lang="ts">
import { MESSAGE_ROLES } from "../../shared/conversation.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import ChoicesField from "../forms/ChoicesField.vue";
import NumberField from "../forms/NumberField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import type { Entry, EntryList } from "../lists/entries.ts";
import IdentityFields from "../lists/IdentityFields.vue";
import { roleLabel, type RuleFile } from "./rule.ts";
import TestBench from "./TestBench.vue";

const { entry } = defineProps<{ list: EntryList<RuleFile>; entry: Entry<RuleFile> }>();
const draft = useDraft();
const field = useFields(
  () => entry.value,
  () => entry.path,
);
</script>

<template>
  <IdentityFields :list :entry />
  <div class="pattern">
    <TextField v-bind="field('pattern')" :label="t('rules.pattern')" code multiline />
    <TextField v-bind="field('flags')" :label="t('rules.flags')" :title="t('rules.flagsHint')" code />
  </div>
  <TextField
    v-bind="field('replace')"
    :label="t('rules.replace')"
    :placeholder="t('rules.replaceEmpty')"
    code
    multiline
  />
  <TestBench :entry />
  <div class="fields">
    <SelectField
      v-bind="field('stage')"
      :label="t('rules.stage')"
      :options="{ history: t('rules.history'), compiled: t('rules.compiled') }"
    />
    <SelectField
      v-bind="field('effect', 'outgoing')"
      :label="t('rules.effect')"
      :options="{ outgoing: t('rules.outgoing'), finalize: t('rules.finalize') }"
    />
    <SelectField
      v-bind="field('frequency', 'turn')"
      :label="t('rules.frequency')"
      :options="{ turn: t('rules.turn'), request: t('rules.request') }"
    />
  </div>
  <ChoicesField
    v-if="entry.value.stage === 'compiled' || entry.value.targets"
    v-bind="field('targets')"
    :label="t('rules.targets')"
    :options="['system', 'messages']"
    :label-of="roleLabel"
  />
  <ChoicesField
    v-bind="field('roles')"
    :label="t('rules.roles')"
    :options="draft.stack?.lore ? [...MESSAGE_ROLES, 'lore'] : MESSAGE_ROLES"
    :label-of="roleLabel"
  />
  <div class="fields limits">
    <NumberField v-bind="field('minDepth')" :label="t('rules.minDepth')" :title="t('rules.depthHint')" :min="0" />
    <NumberField v-bind="field('maxDepth')" :label="t('rules.maxDepth')" :title="t('rules.depthHint')" :min="0" />
    <NumberField v-bind="field('maxMessages')" :label="t('rules.maxMessages')" :min="1" />
    <NumberField v-bind="field('maxChars')" :label="t('rules.maxChars')" :min="1" />
  </div>
  <ChipsField v-bind="field('trimStrings')" :label="t('rules.trimStrings')" verbatim />
  <SelectField
    v-bind="field('macros')"
    :label="t('rules.macros')"
    :options="{
      '': t('rules.macrosNowhere'),
      replace: t('rules.macrosReplace'),
      pattern: t('rules.macrosPattern'),
      'escaped-pattern': t('rules.macrosEscaped'),
    }"
  />
</template>

<style scoped>
.pattern {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 72px;
  gap: 10px;
}

.limits {
  --field-width: 88px;
}
</style>
