<script setup lang="ts">
import { useConnection } from "../connection/connection.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import logo from "../logo.svg";
import { baseName } from "../ui/files.ts";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import { useNavigation } from "./navigation.ts";
import PreferencesMenu from "./PreferencesMenu.vue";
import StackActions from "./StackActions.vue";

const connection = useConnection();
const navigation = useNavigation();
const draft = useDraft();
</script>

<template>
  <header class="toolbar bar">
    <img :src="logo" alt="" width="20" height="20" />
    <h1>pi-forge</h1>
    <SegmentedSwitch
      v-model="navigation.view"
      :label="t('toolbar.view')"
      :options="{ stacks: t('toolbar.stacks'), requests: t('toolbar.requests') }"
    />
    <span class="project grow clip muted" :title="connection.project">{{ baseName(connection.project) }}</span>
    <StackActions v-if="navigation.view === 'stacks' && draft.saved" :stack="draft.saved" />
    <PreferencesMenu />
  </header>
</template>

<style scoped>
.toolbar {
  gap: 6px;
  height: 46px;
  padding-left: 12px;
}

h1 {
  margin-right: 12px;
  font-size: 14px;
  white-space: nowrap;
}

.project {
  margin-left: 8px;
}
</style>
