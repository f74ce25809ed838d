<script setup lang="ts" generic="Value extends Listed">
import { useFields } from "../draft/fields.ts";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import type { Entry, EntryList, Listed } from "./entries.ts";

const { entry } = defineProps<{ list: EntryList<Value>; entry: Entry<Value> }>();
const field = useFields<Listed>(
  () => entry.value,
  () => entry.path,
);
</script>

<template>
  <div class="fields">
    <TextField v-bind="field('name')" :label="t('common.name')" />
    <TextField
      :model-value="entry.key"
      :label="t('common.id')"
      :problems="field('id').problems"
      :refuse="list.refuseId"
      @update:model-value="list.rename($event ?? '')"
    />
  </div>
</template>
