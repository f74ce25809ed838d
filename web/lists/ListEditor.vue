<script setup lang="ts" generic="Value extends Listed">
import { ArrowDown, ArrowUp, CopyPlus, Trash2 } from "@lucide/vue";
import { SplitterGroup, SplitterPanel } from "reka-ui";
import { computed, ref, watch } from "vue";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import ResizeHandle from "../ui/ResizeHandle.vue";
import { matches } from "../ui/search.ts";
import SearchBox from "../ui/SearchBox.vue";
import { isNarrow } from "../ui/viewport.ts";
import type { Entry, EntryList, Listed, RowLook } from "./entries.ts";
import EntryOrigin from "./EntryOrigin.vue";
import EntryRows from "./EntryRows.vue";

const { list, look, searchable } = defineProps<{
  label: string;
  /** What to say when the list has no entries. */
  empty: string;
  list: EntryList<Value>;
  look: (entry: Entry<Value>) => RowLook;
  /** What the filter looks through, besides an entry's id, label and tag. */
  searchable: (value: Value) => string | undefined;
}>();

const search = ref("");
const direction = computed(() => (isNarrow.value ? "vertical" : "horizontal"));

function passes(entry: Entry<Value>): boolean {
  const { label, tag } = look(entry);
  return matches(search.value, entry.key, label, tag, searchable(entry.value));
}

const shown = computed(() => (search.value ? list.entries.filter(passes) : list.entries));

// An entry that is added, or picked in the preview, must not be hidden.
watch(
  () => list.selected?.key,
  () => {
    if (list.selected && !passes(list.selected)) search.value = "";
  },
);
</script>

<template>
  <SplitterGroup :key="direction" :direction :auto-save-id="`list-${direction}`">
    <SplitterPanel class="column pane" :default-size="isNarrow ? 42 : 44" :min-size="20">
      <div class="bar">
        <SearchBox v-model="search" :label="t('common.filter')" />
        <slot name="add" />
      </div>
      <EntryRows :label :list :shown :look />
    </SplitterPanel>
    <ResizeHandle />
    <SplitterPanel class="column pane" :min-size="30">
      <template v-if="list.selected">
        <div class="bar">
          <h3 class="grow clip">{{ look(list.selected).label }}</h3>
          <IconButton
            :icon="ArrowUp"
            :label="t('list.up')"
            :disabled="list.selected.index === 0"
            @click="list.move(list.selected, list.selected.index - 1)"
          />
          <IconButton
            :icon="ArrowDown"
            :label="t('list.down')"
            :disabled="list.selected.index === list.entries.length - 1"
            @click="list.move(list.selected, list.selected.index + 1)"
          />
          <IconButton
            :icon="CopyPlus"
            :label="t('list.duplicate')"
            @click="list.add({ ...list.selected.value, id: list.selected.key })"
          />
          <IconButton
            :icon="Trash2"
            :label="t('common.delete')"
            :disabled="!!list.selected.origin"
            @click="list.remove(list.selected)"
          />
        </div>
        <EntryOrigin v-if="list.selected.origin" :list :entry="list.selected" :origin="list.selected.origin" />
        <div :key="list.selected.index" class="form scroll" :tabindex="list.selected.isLocked ? 0 : undefined">
          <fieldset :disabled="list.selected.isLocked"><slot :entry="list.selected" /></fieldset>
        </div>
      </template>
      <p v-else class="empty">{{ empty }}</p>
    </SplitterPanel>
  </SplitterGroup>
</template>

<style scoped>
.pane {
  height: auto;
}

h3 {
  padding-left: 6px;
}
</style>
