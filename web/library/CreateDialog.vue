<script setup lang="ts">
import { computed, ref } from "vue";
import type { Scope } from "../../shared/selector.ts";
import { api, type StackSummary } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import { freeName } from "../lists/free-name.ts";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useCatalog } from "./catalog.ts";
import ScopeField from "./ScopeField.vue";
import { useLibrary } from "./store.ts";

/** Forks `original`, or else starts from an example. */
const { original, example: suggested = "default" } = defineProps<{ original?: StackSummary; example?: string }>();
const catalog = useCatalog();
const library = useLibrary();
const draft = useDraft();

const example = ref(suggested);
const scope = ref<Scope>("project");
const name = ref<string>();
const id = ref<string>();

const examples = computed(() => Object.fromEntries(catalog.examples.map((it) => [it.id, it.name])));
const freeId = computed(() => {
  const fromName = name.value
    ?.normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-");
  const taken = library.stacks.map((stack) => stack.id.toLowerCase());
  return freeName(fromName ?? (original ? `${original.id}-copy` : example.value), taken);
});

async function create(): Promise<void> {
  const selector = `${scope.value}:${id.value?.trim() || freeId.value}`;
  await library.open(
    original
      ? await api.stacks.fork.mutate({ id: original.selector, newId: selector, name: name.value })
      : await api.stacks.init.mutate({
          example: example.value,
          id: selector,
          name: name.value ?? examples.value[example.value],
        }),
  );
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog
    :title="original ? t('create.forkTitle', { id: original.id }) : t('create.title')"
    :description="t(original ? 'create.forkWhy' : 'create.why')"
    :submit="create"
  >
    <TextField v-model="name" :label="t('details.name')" :placeholder="original ? original.name : examples[example]" />
    <TextField v-model="id" :label="t('common.id')" :placeholder="freeId" :hint="t('create.idHint')" />
    <SelectField
      v-if="!original"
      v-model="example"
      :label="t('create.example')"
      :options="examples"
      :hint="catalog.examples.find((it) => it.id === example)?.description"
    />
    <ScopeField v-model="scope" />
    <NoteBanner v-if="original && draft.isDirty" level="warning" :text="t('create.savedOnly')" />
    <template #actions>
      <button class="button primary">{{ t("create.submit") }}</button>
    </template>
  </ModalDialog>
</template>
