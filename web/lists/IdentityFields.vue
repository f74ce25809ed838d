<script setup lang="ts" generic="Value extends Listed">
import { useFields } from "../draft/fields.ts";
import NameField from "../forms/NameField.vue";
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
  <div class="identity">
    <TextField class="name" data-focus="entry" v-bind="field('name')" :label="t('common.name')" />
    <NameField
      class="id"
      :model-value="entry.key"
      :label="t('common.id')"
      :problems="field('id').problems"
      :refuse="list.refuseId"
      @update:model-value="list.rename"
    />
    <slot />
  </div>
</template>

<style scoped>
.identity {
  display: flex;
  flex-wrap: wrap;
  gap: 12px 10px;
}

.name {
  flex: 3 1 190px;
}

.id {
  flex: 2 1 140px;
}

.identity > :slotted(*) {
  flex: 0 1 120px;
}
</style>
