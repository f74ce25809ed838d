<script setup lang="ts">
import { Plus } from "@lucide/vue";
import { computed, ref } from "vue";
import { t } from "../i18n/index.ts";
import FileButton from "../import/FileButton.vue";
import FolderButton from "../import/FolderButton.vue";
import { startImport } from "../import/start.ts";
import { useNavigation } from "../shell/navigation.ts";
import NoteBanner from "../ui/NoteBanner.vue";
import { matches } from "../ui/search.ts";
import SearchBox from "../ui/SearchBox.vue";
import LayerList from "./LayerList.vue";
import { useSessions } from "./sessions.ts";
import StackRow from "./StackRow.vue";
import { useLibrary } from "./store.ts";

const library = useLibrary();
const sessions = useSessions();
const navigation = useNavigation();
const search = ref("");

const found = computed(() =>
  library.stacks.filter((it) => matches(search.value, it.selector, it.name, it.description)),
);
const scopes = computed(() => Map.groupBy(found.value, ({ scope }) => scope));
const deleted = computed(() => library.deleted.filter(({ selector }) => matches(search.value, selector)));
</script>

<template>
  <nav class="column sunken" :aria-label="t('library.title')">
    <div class="bar"><SearchBox v-model="search" :label="t('library.search')" /></div>
    <div class="actions row">
      <button type="button" class="button" @click="navigation.dialog = { name: 'new' }">
        <Plus />{{ t("library.new") }}
      </button>
      <FileButton :label="t('import.button')" @pick="startImport" />
      <FolderButton />
    </div>
    <NoteBanner v-if="library.error" level="error" :text="library.error" />
    <div class="scroll">
      <template v-for="[scope, stacks] in scopes" :key="scope">
        <h2 class="caption list-heading">{{ t(`scope.${scope}`) }}</h2>
        <ul>
          <li v-for="stack in stacks" :key="stack.file"><StackRow :stack /></li>
        </ul>
      </template>
      <template v-if="deleted.length">
        <h2 class="caption list-heading">{{ t("library.deleted") }}</h2>
        <ul>
          <li v-for="{ selector } in deleted" :key="selector">
            <button
              type="button"
              class="pick clip muted"
              :aria-current="selector === library.inspected"
              @click="library.inspect(selector)"
            >
              {{ selector }}
            </button>
          </li>
        </ul>
      </template>
      <p v-if="search && !found.length && !deleted.length" class="empty">{{ t("common.noMatch") }}</p>
    </div>
    <LayerList class="sessions" />
    <section class="sessions small">
      <h2 class="caption">{{ t("sessions.title") }}</h2>
      <p v-if="!sessions.all.length" class="muted">{{ t("sessions.none") }}</p>
      <p v-for="{ id, activeStack } in sessions.all" :key="id" class="row">
        <span class="clip" :title="sessions.nameOf(id)">{{ sessions.nameOf(id) }}</span>
        <span class="grow clip muted stack" :title="activeStack ?? undefined">{{
          activeStack ?? t("sessions.noStack")
        }}</span>
      </p>
    </section>
  </nav>
</template>

<style scoped>
.actions {
  flex-wrap: wrap;
  padding: 8px 8px 0;
}

.actions > :deep(*) {
  flex: 1;
  padding: 0 5px;
}

.sessions {
  display: grid;
  gap: 4px;
  padding: 10px 12px;
  border-top: 1px solid var(--line);
}

.stack {
  min-width: 30%;
  text-align: end;
}
</style>
