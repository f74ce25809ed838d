<script setup lang="ts">
import { CopyPlus, Plus, Trash2 } from "@lucide/vue";
import { SplitterGroup, SplitterPanel } from "reka-ui";
import { computed, ref } from "vue";
import { entryTitle } from "../../shared/lorebook.ts";
import { t } from "../i18n/index.ts";
import { usePreview } from "../preview/store.ts";
import IconButton from "../ui/IconButton.vue";
import ResizeHandle from "../ui/ResizeHandle.vue";
import { matches } from "../ui/search.ts";
import SearchBox from "../ui/SearchBox.vue";
import { isNarrow } from "../ui/viewport.ts";
import LoreForm from "./LoreForm.vue";
import { type EntryFile, useLore } from "./store.ts";

const MOST_ROWS = 300;

const lore = useLore();
const preview = usePreview();
const search = ref("");
const direction = computed(() => (isNarrow.value ? "vertical" : "horizontal"));

function titleOf({ uid, fields: { comment, key } }: { uid: string; fields: EntryFile }): string {
  const title = entryTitle({ uid, comment: String(comment ?? ""), key: key ?? [] });
  return title.startsWith("#+") ? t("lore.untitled") : title;
}

const found = computed(() =>
  lore.entries.filter((entry) => {
    const { key, keysecondary, content } = entry.fields;
    return (
      !search.value || matches(search.value, titleOf(entry), key?.join(" "), keysecondary?.join(" "), content ?? "")
    );
  }),
);
const shown = computed(() => found.value.filter((entry, index) => index < MOST_ROWS || entry === lore.selected));
const outcomes = computed(() => {
  const fired = preview.request?.lore?.entries.filter(({ book }) => book === lore.book?.name);
  return new Map(fired?.map(({ uid, outcome }) => [uid, t(`lore.${outcome}`)]));
});

function add(fields?: EntryFile): void {
  search.value = "";
  lore.add(fields);
}
</script>

<template>
  <SplitterGroup :key="direction" :direction :auto-save-id="`lore-${direction}`">
    <SplitterPanel class="column pane" :default-size="40" :min-size="20">
      <div class="bar">
        <SearchBox v-model="search" :label="t('lore.search')" />
        <IconButton :icon="Plus" :label="t('lore.add')" @click="add()" />
      </div>
      <div class="scroll">
        <ul :aria-label="t('lore.entries')">
          <li v-for="entry in shown" :key="entry.uid">
            <button
              type="button"
              class="pick"
              :aria-current="entry === lore.selected"
              @click="lore.chosen = { book: lore.book?.name, uid: entry.uid }"
            >
              <span class="row">
                <span class="grow clip" :class="{ muted: entry.fields.disable }">{{ titleOf(entry) }}</span>
                <span v-if="entry.isChanged" class="tag" data-tone="custom">{{ t("lore.changed") }}</span>
                <span v-if="entry.fields.disable" class="tag" data-tone="plain">{{ t("lore.off") }}</span>
                <span v-else-if="outcomes.has(entry.uid)" class="tag" data-tone="user">{{
                  outcomes.get(entry.uid)
                }}</span>
              </span>
              <span class="keys small muted clip">{{
                entry.fields.constant ? t("lore.constant") : entry.fields.key?.join(", ")
              }}</span>
            </button>
          </li>
        </ul>
        <p v-if="found.length > shown.length" class="empty">
          {{ t("lore.more", { count: found.length - shown.length }) }}
        </p>
      </div>
    </SplitterPanel>
    <ResizeHandle />
    <SplitterPanel class="column pane" :min-size="30">
      <template v-if="lore.selected">
        <div class="bar">
          <h3 class="grow clip">{{ titleOf(lore.selected) }}</h3>
          <IconButton :icon="CopyPlus" :label="t('list.duplicate')" @click="add(lore.selected.fields)" />
          <IconButton :icon="Trash2" :label="t('lore.delete')" @click="lore.remove(lore.selected.uid)" />
        </div>
        <div :key="`${lore.book?.file} ${lore.selected.uid}`" class="form scroll">
          <LoreForm :entry="lore.selected.fields" @change="lore.change(lore.selected.uid, $event)" />
        </div>
      </template>
      <p v-else class="empty">{{ t("lore.noEntries") }}</p>
    </SplitterPanel>
  </SplitterGroup>
</template>

<style scoped>
.pane {
  height: auto;
}

.keys {
  display: block;
}

h3 {
  padding-left: 6px;
}
</style>
