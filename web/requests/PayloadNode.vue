<script setup lang="ts">
import { ref } from "vue";
import MarkedText from "../ui/MarkedText.vue";
import { findSpans } from "../ui/search.ts";
import type { TreeNode } from "./payload-tree.ts";

/** `openLevels` counts this node and those below it that start out open. */
const { node, openLevels } = defineProps<{ node: TreeNode; search: string; openLevels: number }>();
const isOpen = ref(openLevels > 0);
</script>

<template>
  <details v-if="node.children" :open="isOpen" @toggle="isOpen = ($event.target as HTMLDetailsElement).open">
    <summary>
      <MarkedText class="syntax-key" :text="node.name" :spans="findSpans(search, node.name)" />
      <span class="muted">{{ ` ${node.summary}` }}</span>
    </summary>
    <div v-if="isOpen" class="children">
      <PayloadNode
        v-for="child in node.children"
        :key="child.name"
        :node="child"
        :search
        :open-levels="openLevels - 1"
      />
    </div>
  </details>
  <div v-else class="leaf">
    <MarkedText class="syntax-key" :text="node.name" :spans="findSpans(search, node.name)" />
    <MarkedText
      class="verbatim grow"
      :class="{ 'syntax-literal': !node.isString }"
      :text="node.text ?? ''"
      :spans="findSpans(search, node.text ?? '')"
    />
  </div>
</template>

<style scoped>
summary,
.leaf {
  padding-block: 2.5px;
}

summary::marker {
  color: var(--text-muted);
}

.children {
  margin-left: 4px;
  padding-left: 12px;
  border-left: 1px solid var(--line);
}

.leaf {
  display: flex;
  gap: 1ch;
  padding-left: 13px;
}
</style>
