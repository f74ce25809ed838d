<script setup lang="ts">
import { ref } from "vue";
import { withKeyRenamed } from "../../shared/jsonc-edit.ts";
import { api, refusalOf } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import { entriesOf } from "../lists/entries.ts";
import ModalDialog from "../ui/ModalDialog.vue";

const { id } = defineProps<{ id: string }>();
const draft = useDraft();
const name = ref<string | undefined>(`${draft.saved?.id}-${id}.md`.replace(/[^\p{L}\p{N}._-]+/gu, "-"));

async function move(): Promise<void> {
  const entry = entriesOf(draft.stack?.items ?? [], ["items"], "item").find(({ key }) => key === id);
  const file = name.value?.trim();
  if (!entry || !file || !draft.saved) return;
  const item = entry.value;
  const taken = new Error(t("blockFile.taken", { name: file }));
  draft.settle();
  const { path, text, template } = await api.parts.newFile
    .query({
      id: draft.saved.selector,
      name: file,
      content: item.content ?? "",
    })
    .catch((error: unknown) => {
      throw refusalOf(error)?.code === "CONFLICT" ? taken : error;
    });
  if (path in draft.source.files) throw taken;
  const moved = {
    ...withKeyRenamed(item, "content", "file"),
    file,
    template: item.template ?? (template || undefined),
  };
  draft.set(entry.path, moved, undefined, { [path]: { text } });
}
</script>

<template>
  <ModalDialog :title="t('blockFile.move')" :description="t('blockFile.why')" :submit="move">
    <TextField v-model="name" :label="t('blockFile.name')" :hint="t('blockFile.nameHint')" code />
    <template #actions>
      <button class="button primary" :disabled="!name?.trim()">{{ t("blockFile.submit") }}</button>
    </template>
  </ModalDialog>
</template>
