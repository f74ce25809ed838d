<script setup lang="ts">
import { Plus } from "@lucide/vue";
import { computed } from "vue";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { freeName } from "../lists/free-name.ts";
import ValueRow from "./ValueRow.vue";

const { field } = defineProps<{ field: "variables" | "parameters" }>();
const draft = useDraft();

const entries = computed(() => Object.entries<unknown>(draft.stack?.[field] ?? {}));
const names = computed(() => entries.value.map(([name]) => name));
const usage = computed(() => (field === "parameters" ? "{{ parameters.name }}" : "{{name}}"));

function write(next: [string, unknown][]): void {
  draft.set([field], next.length ? Object.fromEntries(next) : undefined);
}
</script>

<template>
  <div class="bar">
    <p class="grow muted hint">{{ t("values.hint", { usage }) }}</p>
    <button type="button" class="button" @click="draft.set([field, freeName('name', names)], '')">
      <Plus />{{ t("common.add") }}
    </button>
  </div>
  <ul v-if="entries.length" class="form scroll">
    <ValueRow
      v-for="([name, value], index) in entries"
      :key="index"
      :name
      :value
      :taken="names.toSpliced(index, 1)"
      :allows-json="field === 'parameters'"
      @rename="write(entries.with(index, [$event, value]))"
      @change="draft.set([field, name], $event)"
      @remove="write(entries.toSpliced(index, 1))"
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
