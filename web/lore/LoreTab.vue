<script setup lang="ts">
import { Plus, Settings2 } from "@lucide/vue";
import { computed, ref } from "vue";
import { useDraft } from "../draft/store.ts";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";
import { useNotices } from "../shell/notices.ts";
import IconButton from "../ui/IconButton.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import LoreEntries from "./LoreEntries.vue";
import LoreSettings from "./LoreSettings.vue";
import { useLore } from "./store.ts";

const draft = useDraft();
const lore = useLore();
const notices = useNotices();
const showsSettings = ref(false);

const names = computed(() => Object.fromEntries(lore.books?.map(({ name }) => [name, name]) ?? []));
const count = computed(() => Object.keys(lore.changes).length);
const save = (): Promise<void> => notices.attempt(lore.save);
</script>

<template>
  <div class="column grow" @keydown.ctrl.s="save" @keydown.meta.s="save">
    <div class="bar">
      <SelectField
        v-if="lore.book"
        :model-value="lore.book.name"
        :label="t('lore.book')"
        :options="names"
        :title="lore.book.file"
        unlabelled
        @update:model-value="lore.chosen = { book: $event }"
      />
      <IconButton
        :icon="Settings2"
        :label="t('lore.settings')"
        :aria-pressed="showsSettings"
        @click="showsSettings = !showsSettings"
      />
      <span class="grow" />
      <template v-if="count">
        <span class="small muted clip">{{ t("lore.unsaved", { count }) }}</span>
        <button type="button" class="button" @click="lore.discard()">{{ t("lore.discard") }}</button>
      </template>
      <button v-if="lore.book" type="button" class="button primary" :disabled="!count || lore.isSaving" @click="save">
        {{ t("lore.save") }}
      </button>
    </div>
    <NoteBanner v-if="lore.error" level="error" :text="lore.error" />
    <LoreSettings v-if="showsSettings" />
    <LoreEntries v-else-if="lore.book" />
    <div v-else-if="lore.books" class="empty">
      <p>{{ t("lore.none") }}</p>
      <button type="button" class="button" :disabled="draft.isDirty" @click="notices.attempt(lore.create)">
        <Plus />{{ t("lore.create") }}
      </button>
      <p v-if="draft.isDirty" class="small">{{ t("lore.saveFirst") }}</p>
    </div>
  </div>
</template>
