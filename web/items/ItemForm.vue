<script setup lang="ts">
import { computed } from "vue";
import { formatPath } from "../../shared/json.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import CheckField from "../forms/CheckField.vue";
import ChipsField from "../forms/ChipsField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import NumberField from "../forms/NumberField.vue";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";
import type { Entry, EntryList } from "../lists/entries.ts";
import IdentityFields from "../lists/IdentityFields.vue";
import { useProblems } from "../preview/problems.ts";
import BlockText from "./BlockText.vue";
import { isHistory, isSlot, type ItemFile, ROLES, syntaxOf } from "./item.ts";
import SlotForm from "./SlotForm.vue";

const { entry } = defineProps<{ list: EntryList<ItemFile>; entry: Entry<ItemFile> }>();
const draft = useDraft();
const problems = useProblems();
const item = computed(() => entry.value);
const field = useFields(
  () => entry.value,
  () => entry.path,
);
const when = useFields(
  () => entry.value.when,
  () => [...entry.path, "when"],
);

const roles = computed(() => Object.fromEntries(ROLES.map((role) => [role, t(`role.${role}`)])));
const isMessage = computed(() => item.value.role !== "system" && !isHistory(item.value));
/** These come from SillyTavern, so other stacks show one only where it is set. */
const flags = computed(() =>
  (["greeting", "deferred", "squash"] as const).filter(
    (flag) => flag in item.value || (syntaxOf(draft.stack) === "sillytavern" && !isSlot(item.value)),
  ),
);
const ownProblems = computed(() => problems.all.filter(({ path }) => path === formatPath(entry.path)));
</script>

<template>
  <FieldNotes :problems="ownProblems" />
  <IdentityFields :list :entry>
    <SelectField
      v-if="!isHistory(item) || field('role').problems.length"
      v-bind="field('role')"
      :label="t('items.role')"
      :options="roles"
    />
    <NumberField
      v-if="isMessage || item.depth !== undefined"
      v-bind="field('depth')"
      :label="t('items.depth')"
      :title="t('items.depthHint')"
      :placeholder="t('items.inOrder')"
      :min="0"
    />
    <NumberField
      v-if="item.depth !== undefined"
      v-bind="field('depthOrder')"
      :label="t('items.depthOrder')"
      :title="t('items.depthOrderHint')"
      fractional
    />
  </IdentityFields>
  <SlotForm v-if="isSlot(item)" :entry />
  <BlockText v-else :entry />
  <ChipsField
    v-if="(isMessage && item.role !== 'assistant') || item.when"
    v-bind="when('files')"
    :problems="field('when').problems"
    :label="t('items.when')"
    :hint="item.when && t('items.whenHint')"
    :title="t('items.whenHint')"
    verbatim
  />
  <div class="row flags">
    <CheckField
      v-if="isMessage || item.keep"
      v-bind="field('keep')"
      :label="t('items.keep')"
      :title="t('items.keepHint')"
    />
    <CheckField
      v-if="!isHistory(item)"
      v-bind="field('optional')"
      :label="t('items.optional')"
      :title="t('items.optionalHint')"
    />
    <CheckField
      v-for="flag in flags"
      :key="flag"
      v-bind="field(flag)"
      :label="t(`items.${flag}`)"
      :title="t(`items.${flag}Hint`)"
    />
  </div>
</template>

<style scoped>
.flags {
  flex-wrap: wrap;
  gap: 5px 14px;
}
</style>
