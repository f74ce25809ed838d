<script setup lang="ts">
import { Plus } from "@lucide/vue";
import { computed } from "vue";
import { ownValue } from "../../shared/json.ts";
import { withKeyRenamed } from "../../shared/jsonc-edit.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { syntaxOf } from "../items/item.ts";
import { freeName } from "../lists/free-name.ts";
import { moveFocus } from "../ui/focus.ts";
import ValueRow from "./ValueRow.vue";

const { field } = defineProps<{ field: "variables" | "parameters" }>();
const draft = useDraft();

const entries = computed(() => Object.entries<unknown>(draft.stack?.[field] ?? {}));
const names = computed(() => entries.value.map(([name]) => name));
const usage = computed(() => (field === "parameters" ? "{{ parameters.name }}" : "{{name}}"));

function add(): void {
  draft.set([field, freeName("name", names.value)], "");
  moveFocus("[data-focus=value]:last-child input");
}

function rename(name: string, next: string): void {
  draft.setOwn([field], withKeyRenamed(draft.own?.[field] ?? {}, name, next));
}

function remove(name: string, index: number): void {
  draft.set([field, name], undefined);
  moveFocus(`[data-focus=value]:is(:nth-child(${index + 1}), :last-child) input`, "[data-focus=add]");
}
</script>

<template>
  <div class="bar">
    <p class="grow muted hint">{{ t("values.hint", { usage }) }}</p>
    <button type="button" class="button" data-focus="add" @click="add"><Plus />{{ t("common.add") }}</button>
  </div>
  <ul v-if="entries.length" class="form scroll">
    <ValueRow
      v-for="([name, value], index) in entries"
      :key="index"
      data-focus="value"
      :name
      :is-inherited="ownValue(draft.inherited?.[field], name) !== undefined"
      :value
      :taken="names.toSpliced(index, 1)"
      :syntax="syntaxOf(draft.stack)"
      :allows-json="field === 'parameters'"
      @rename="rename(name, $event)"
      @change="draft.set([field, name], $event)"
      @remove="remove(name, index)"
    />
  </ul>
  <p v-else class="empty">{{ t("values.empty") }}</p>
</template>

<style scoped>
.hint {
  padding-left: 6px;
}

.form {
  gap: 8px;
}
</style>
