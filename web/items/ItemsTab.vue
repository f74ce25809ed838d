<script setup lang="ts">
import { Plug } from "@lucide/vue";
import { computed } from "vue";
import { inlined } from "../../shared/block-file.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { type Entry, type RowLook, useEntries } from "../lists/entries.ts";
import ListEditor from "../lists/ListEditor.vue";
import { useProblems } from "../preview/problems.ts";
import { usePreview } from "../preview/store.ts";
import AddItemMenu from "./AddItemMenu.vue";
import { isSlot, type ItemFile, roleOf, SENT_AS } from "./item.ts";
import ItemForm from "./ItemForm.vue";

const draft = useDraft();
const preview = usePreview();
const problems = useProblems();
const list = useEntries<ItemFile>("item", ["items"], () => draft.stack?.items ?? [], withOwnText);

function withOwnText(item: ItemFile): ItemFile {
  const text = item.file === undefined ? undefined : draft.fileNamed(item.file)?.text;
  return text === undefined ? item : inlined(item, text);
}

// Translated once for each role, and not for each row on every key.
const words = computed(() => {
  const forRole = (role: (typeof SENT_AS)[number]): Pick<RowLook, "tag" | "group"> => ({
    tag: t(`role.${role}`),
    group: t(role === "system" ? "items.systemGroup" : role === "none" ? "items.unsentGroup" : "items.messageGroup"),
  });
  return new Map(SENT_AS.map((role) => [role, forRole(role)]));
});

function look({ key, value }: Entry<ItemFile>): RowLook {
  const role = roleOf(value);
  return {
    tag: role,
    ...words.value.get(role),
    label: value.name || key,
    tone: role,
    icon: isSlot(value) ? Plug : undefined,
    note: value.depth === undefined ? undefined : `@${value.depth}`,
    count: preview.request && (preview.itemTokens.get(key) ?? 0),
    level: problems.itemLevels.get(key),
  };
}
</script>

<template>
  <ListEditor
    :list
    :look
    :label="t('tabs.items')"
    :empty="t('items.empty')"
    :searchable="(it) => it.content ?? it.slot"
  >
    <template #add><AddItemMenu :beside="list.selected?.value" @add="list.add" /></template>
    <template #default="{ entry }"><ItemForm :list :entry /></template>
  </ListEditor>
</template>
