<script setup lang="ts">
import { ChevronDown, ChevronsDownUp, ChevronsUpDown, ChevronUp, Download } from "@lucide/vue";
import { computed, ref, useTemplateRef, watch } from "vue";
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
const match = ref({ index: 0, count: 0 });
const element = useTemplateRef<HTMLElement>("element");

const tree = computed(() => treeOf(JSON.parse(text)));
const shown = computed(() => prune(tree.value, search.value));
const openLevels = computed(() => (isExpanded.value || search.value.trim() ? Infinity : 1));

/** Goes to a match by its number, round and round. */
function goTo(wanted: number): void {
  const marks = [...(element.value?.querySelectorAll("mark") ?? [])];
  const index = marks.length && (wanted + marks.length) % marks.length;
  match.value = { index, count: marks.length };
  marks.forEach((mark, at) => mark.classList.toggle("current", at === index));
  marks[index]?.scrollIntoView({ block: "center" });
}

const step = (by: number): void => goTo(match.value.index + by);
watch(search, () => goTo(0), { flush: "post" });

function download(): void {
  downloadJson(`payload-${new Date(at).toISOString().replace(/[:.]/g, "-")}.json`, `${text}\n`);
}
</script>

<template>
  <div class="bar">
    <SearchBox v-model="search" :label="t('payload.search')" @keydown.enter="step($event.shiftKey ? -1 : 1)" />
    <template v-if="match.count">
      <span class="small muted number" role="status">{{
        t("payload.match", { index: match.index + 1, total: match.count })
      }}</span>
      <IconButton :icon="ChevronUp" :label="t('payload.previous')" @click="step(-1)" />
      <IconButton :icon="ChevronDown" :label="t('payload.next')" @click="step(1)" />
    </template>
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
    ref="element"
    :key="`${openLevels} ${search}`"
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

.tree :deep(mark.current) {
  outline: 2px solid var(--warning);
}
</style>
