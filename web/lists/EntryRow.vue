<script setup lang="ts">
import { GripVertical } from "@lucide/vue";
import { formatNumber, t } from "../i18n/index.ts";
import LevelIcon from "../ui/LevelIcon.vue";
import type { RowLook } from "./entries.ts";

defineProps<RowLook & { enabled: boolean; isSelected: boolean; isTabStop: boolean }>();
</script>

<template>
  <div class="entry row" :class="{ selected: isSelected, off: !enabled }" draggable="true">
    <GripVertical class="grip" />
    <input
      type="checkbox"
      :checked="enabled"
      :tabindex="isTabStop ? 0 : -1"
      :aria-label="t('list.enable', { name: label })"
    />
    <button type="button" class="row grow" :tabindex="isTabStop ? 0 : -1" :aria-current="isSelected">
      <span class="label clip" :title="label">{{ label }}</span>
      <component :is="icon" v-if="icon" class="kind muted" />
      <span class="grow" />
      <span v-if="origin" class="origin small muted clip">{{ origin }}</span>
      <LevelIcon v-if="level" :level />
      <span v-if="note" class="small muted number">{{ note }}</span>
      <span class="tag" :data-tone="enabled ? tone : 'plain'">{{ tag }}</span>
      <span class="count small muted number">{{ enabled && count !== undefined ? formatNumber(count) : "" }}</span>
    </button>
  </div>
</template>

<style scoped>
.entry {
  gap: 2px;
  height: 28px;
  content-visibility: auto;
}

.entry:hover {
  background: var(--hover);
}

.entry.selected {
  background: var(--accent-soft);
}

.grip {
  color: var(--text-muted);
  visibility: hidden;
  cursor: grab;
}

.entry:is(:hover, .selected) .grip {
  visibility: visible;
}

button {
  gap: 5px;
  height: 100%;
  padding: 0 8px 0 5px;
}

.off .label {
  color: var(--text-muted);
}

.kind {
  width: 12px;
}

.count {
  min-width: 26px;
  text-align: end;
}

.origin {
  max-width: 30%;
  font-style: italic;
}
</style>
