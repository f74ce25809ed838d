<script setup lang="ts">
import type { Scope } from "../../shared/selector.ts";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";

const scope = defineModel<Scope>({ required: true });
</script>

<template>
  <SelectField
    v-model="scope"
    :label="t('scope.title')"
    :options="{ project: t('scope.project'), global: t('scope.global') }"
    :hint="t(scope === 'global' ? 'scope.globalHint' : 'scope.projectHint')"
  />
</template>
