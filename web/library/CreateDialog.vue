<script setup lang="ts">
import { computed, ref, watch } from "vue";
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

/** Forks `original`, extends `parent`, or else starts from an example. */
const {
  original,
  parent,
  example: suggested = "default",
} = defineProps<{ original?: StackSummary; parent?: StackSummary; example?: string }>();
const catalog = useCatalog();
const library = useLibrary();
const draft = useDraft();

const EXTEND = "extends:";

/** The stack that is offered as a parent. */
const base = parent ?? (draft.saved?.loadable && !draft.isDeleted ? draft.saved : undefined);
const example = ref(parent ? EXTEND : suggested);
const isChild = computed(() => example.value === EXTEND);
const scope = ref<Scope>("project");
/** A global stack cannot extend a project's. */
const needsProject = computed(() => isChild.value && base?.scope === "project");
watch(needsProject, () => (scope.value = "project"));
const name = ref<string>();
const id = ref<string>();

const examples = computed<Record<string, string>>(() => ({
  ...(base && { [EXTEND]: t("inherit.extendOption", { id: base.id }) }),
  ...Object.fromEntries(catalog.examples.map((it) => [it.id, it.name])),
}));
const freeId = computed(() => {
  const fromName = name.value
    ?.normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-");
  const taken = library.stacks.map((stack) => stack.id.toLowerCase());
  return freeName(
    fromName ?? (original ? `${original.id}-copy` : isChild.value ? `my-${base?.id}` : example.value).replace(":", "-"),
    taken,
  );
});

function write(newId: string): Promise<StackSummary> {
  const selector = `${scope.value}:${newId}`;
  if (original) return api.stacks.fork.mutate({ id: original.selector, newId: selector, name: name.value });
  if (!base || !isChild.value)
    return api.stacks.init.mutate({
      example: example.value,
      id: selector,
      name: name.value ?? examples.value[example.value],
    });
  // With no schemaVersion of its own, it is written in its parent's syntax.
  const stack = { id: newId, name: name.value, extends: base.scope === scope.value ? base.id : base.selector };
  return api.stacks.save.mutate({ id: selector, stack });
}

async function create(): Promise<void> {
  await library.open(await write(id.value?.trim() || freeId.value));
  moveFocus("[data-focus=stack]");
}
</script>

<template>
  <ModalDialog
    :title="original ? t('create.forkTitle', { id: original.id }) : t('create.title')"
    :description="t(original ? 'create.forkWhy' : isChild ? 'inherit.extendWhy' : 'create.why')"
    :submit="create"
  >
    <TextField
      v-model="name"
      :label="t('details.name')"
      :placeholder="original ? original.name : isChild ? undefined : examples[example]"
    />
    <TextField v-model="id" :label="t('common.id')" :placeholder="freeId" :hint="t('create.idHint')" />
    <SelectField
      v-if="!original"
      v-model="example"
      :label="t('create.example')"
      :options="examples"
      :hint="catalog.examples.find((it) => it.id === example)?.description"
    />
    <ScopeField v-if="!needsProject" v-model="scope" />
    <NoteBanner v-if="original && draft.isDirty" level="warning" :text="t('create.savedOnly')" />
    <template #actions>
      <button class="button primary">{{ t("create.submit") }}</button>
    </template>
  </ModalDialog>
</template>
