<script setup lang="ts" generic="Value extends string">
import { TabsContent, TabsList, TabsRoot, TabsTrigger } from "reka-ui";
import type { Level } from "../../shared/diagnostics.ts";
import LevelIcon from "./LevelIcon.vue";

defineProps<{ label: string; tabs: { value: Value; label: string; disabled?: boolean; level?: Level }[] }>();
const current = defineModel<Value>({ required: true });
</script>

<template>
  <TabsRoot v-model="current" class="column grow">
    <TabsList class="tabs" :aria-label="label">
      <TabsTrigger v-for="tab in tabs" :key="tab.value" class="tab row" :value="tab.value" :disabled="tab.disabled">
        {{ tab.label }}
        <LevelIcon v-if="tab.level" :level="tab.level" aria-hidden="true" />
      </TabsTrigger>
    </TabsList>
    <TabsContent v-for="{ value } in tabs" :key="value" class="panel column grow" :value tabindex="-1">
      <slot :name="value" />
    </TabsContent>
  </TabsRoot>
</template>

<style scoped>
.tabs {
  display: flex;
  flex: none;
  padding: 0 6px;
  flex-wrap: wrap;
  box-shadow: inset 0 -1px var(--line);
}

.tab {
  flex: none;
  gap: 4px;
  height: 36px;
  padding: 0 8px;
  color: var(--text-muted);
  font-weight: 500;
}

.tab:hover:enabled {
  color: var(--text);
}

.tab[aria-selected="true"] {
  box-shadow: inset 0 -2px var(--accent);
  color: var(--text);
}

.panel[hidden] {
  display: none;
}
</style>
