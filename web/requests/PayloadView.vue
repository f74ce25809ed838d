<script setup lang="ts">
import { ChevronsDownUp, ChevronsUpDown, Download } from "@lucide/vue";
import { computed, ref } from "vue";
import { t } from "../i18n/index.ts";
import CopyButton from "../ui/CopyButton.vue";
import { downloadJson } from "../ui/files.ts";
import IconButton from "../ui/IconButton.vue";
import SearchBox from "../ui/SearchBox.vue";
import { prune, treeOf } from "./payload-tree.ts";
import PayloadNode from "./PayloadNode.vue";

const { text, at } = defineProps<{ text: string; at: number }>();
const search = ref("");
const isExpanded = ref(false);

const tree = computed(() => treeOf(JSON.parse(text)));
const shown = computed(() => prune(tree.value, search.value));
const openLevels = computed(() => (isExpanded.value || search.value.trim() ? Infinity : 1));

function download(): void {
  downloadJson(`payload-${new Date(at).toISOString().replace(/[:.]/g, "-")}.json`, `${text}\n`);
}
</script>

<template>
  <div class="bar">
    <SearchBox v-model="search" :label="t('payload.search')" />
    <IconButton
      :icon="isExpanded ? ChevronsDownUp : ChevronsUpDown"
      :label="t(isExpanded ? 'payload.collapse' : 'payload.expand')"
      @click="isExpanded = !isExpanded"
    />
    <CopyButton :text="() => text" />
    <IconButton :icon="Download" :label="t('payload.download')" @click="download" />
  </div>
  <div
    v-if="shown"
    :key="openLevels"
    class="tree scroll code"
    tabindex="0"
    role="group"
    :aria-label="t('requests.payload')"
  >
    <PayloadNode v-for="node in shown.children ?? [shown]" :key="node.name" :node :search :open-levels />
  </div>
  <p v-else class="empty">{{ t("common.noMatch") }}</p>
</template>

<style scoped>
.tree {
  padding: 8px 14px;
}
</style>
