<script setup lang="ts">
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import CheckField from "../forms/CheckField.vue";
import { escaped, unescaped } from "../forms/field.ts";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";

const draft = useDraft();
const context = useFields(
  () => draft.stack?.context,
  () => ["context"],
);
const defaults = useFields(
  () => draft.stack?.defaults,
  () => ["defaults"],
);
</script>

<template>
  <div class="scroll">
    <div class="settings switches form">
      <SelectField
        v-bind="context('followUps', 'natural')"
        :label="t('context.followUps')"
        :options="{ natural: t('context.natural'), 'keep-layout': t('context.keepLayout') }"
        :hint="t('context.followUpsHint')"
      />
      <CheckField
        v-bind="context('mergeConsecutiveRoles')"
        :label="t('context.merge')"
        :hint="t('context.mergeHint')"
      />
      <TextField
        v-if="draft.stack?.context?.mergeConsecutiveRoles"
        class="dependent"
        :model-value="escaped(draft.stack.context.mergeSeparator ?? '\n\n')"
        :label="t('context.separator')"
        :hint="t('context.separatorHint', { escape: '\\n' })"
        code
        @update:model-value="draft.set(['context', 'mergeSeparator'], unescaped($event ?? ''), '\n\n')"
      />
      <CheckField
        v-bind="context('allowDuplicateChatHistory')"
        :label="t('context.duplicateHistory')"
        :hint="t('context.duplicateHistoryHint')"
      />
      <CheckField
        v-bind="context('extensionSections', true)"
        :label="t('context.extensionSections')"
        :hint="t('context.extensionSectionsHint')"
      />
      <CheckField
        v-bind="defaults('syntheticMessagesVisible')"
        :label="t('context.showCustom')"
        :hint="t('context.showCustomHint')"
      />
      <SelectField
        v-if="draft.stack?.schemaVersion !== 2"
        v-bind="defaults('unresolvedMacroPolicy', 'warn')"
        :label="t('context.unresolved')"
        :options="{ warn: t('level.warning'), error: t('level.error'), keep: t('context.silent') }"
        :hint="t('context.unresolvedHint')"
      />
    </div>
  </div>
</template>
