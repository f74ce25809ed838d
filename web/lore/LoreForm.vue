<script setup lang="ts">
import { computed } from "vue";
import { CARD_SWITCHES, KEY_LOGICS, LORE_POSITIONS, LORE_ROLES } from "../../shared/lorebook.ts";
import CheckField from "../forms/CheckField.vue";
import ChipsField from "../forms/ChipsField.vue";
import ChoicesField from "../forms/ChoicesField.vue";
import NumberField from "../forms/NumberField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import type { EntryFile } from "./store.ts";

interface Binding<Value> {
  label: string;
  modelValue: Value | undefined;
  "onUpdate:modelValue": (value: unknown) => void;
}
type Options = { options: Record<string, string> };

const { entry } = defineProps<{ entry: EntryFile }>();
const emit = defineEmits<{ change: [fields: EntryFile] }>();
const position = computed(() => LORE_POSITIONS[Number(entry.position)] ?? "before");

/** SillyTavern expects each field to stay, so one that is emptied gets `blank`. */
function field<Key extends keyof EntryFile>(key: Key, blank: EntryFile[Key]): Binding<NonNullable<EntryFile[Key]>> {
  return {
    label: t(`lore.${key}`),
    modelValue: entry[key] ?? undefined,
    "onUpdate:modelValue": (value) => emit("change", { [key]: value ?? blank }),
  };
}

function numbered(key: "position" | "role" | "selectiveLogic", labels: string[]): Binding<string> & Options {
  return {
    label: t(`lore.${key}`),
    options: Object.fromEntries(labels.entries()),
    modelValue: String(entry[key] ?? 0),
    "onUpdate:modelValue": (value) => emit("change", { [key]: Number(value) }),
  };
}

function inherited(key: "caseSensitive" | "matchWholeWords" | "useGroupScoring"): Binding<string> & Options {
  return {
    label: t(`lore.${key}`),
    options: { "": t("lore.asTheStack"), true: t("lore.yes"), false: t("lore.no") },
    modelValue: entry[key]?.toString(),
    "onUpdate:modelValue": (value) => emit("change", { [key]: value === undefined ? null : value === "true" }),
  };
}
</script>

<template>
  <TextField v-bind="field('comment', '')" />
  <div class="fields">
    <CheckField v-bind="field('constant', false)" />
    <CheckField v-bind="field('disable', false)" />
  </div>
  <ChipsField v-bind="field('key', [])" :hint="t('lore.keyHint')" verbatim />
  <TextField v-bind="field('content', '')" multiline />
  <div class="fields">
    <SelectField
      v-bind="
        numbered(
          'position',
          LORE_POSITIONS.map((name) => t(`lore.${name}Position`)),
        )
      "
    />
    <NumberField v-bind="field('order', null)" placeholder="100" :title="t('lore.orderHint')" />
    <template v-if="position === 'depth'">
      <NumberField v-bind="field('depth', null)" placeholder="4" :min="0" />
      <SelectField v-bind="numbered('role', [...LORE_ROLES])" />
    </template>
    <TextField v-if="position === 'outlet'" v-bind="field('outletName', '')" code />
  </div>

  <h4>{{ t("lore.matching") }}</h4>
  <ChipsField v-bind="field('keysecondary', [])" verbatim />
  <template v-if="entry.keysecondary?.length">
    <CheckField v-bind="field('selective', false)" />
    <SelectField
      v-bind="
        numbered(
          'selectiveLogic',
          KEY_LOGICS.map((name) => t(`lore.${name}Logic`)),
        )
      "
    />
  </template>
  <div class="fields">
    <NumberField v-bind="field('scanDepth', null)" :placeholder="t('lore.asTheStack')" :min="0" />
    <SelectField v-bind="inherited('caseSensitive')" />
    <SelectField v-bind="inherited('matchWholeWords')" />
  </div>
  <div class="fields switches">
    <CheckField v-for="name in CARD_SWITCHES" :key="name" v-bind="field(name, false)" />
  </div>
  <ChoicesField v-bind="field('triggers', [])" :options="['normal', 'swipe']" />

  <h4>{{ t("lore.recursion") }}</h4>
  <CheckField v-bind="field('excludeRecursion', false)" />
  <CheckField v-bind="field('preventRecursion', false)" />
  <NumberField
    v-bind="field('delayUntilRecursion', false)"
    :model-value="Number(entry.delayUntilRecursion) || undefined"
    :min="0"
  />

  <h4>{{ t("lore.competing") }}</h4>
  <div class="fields">
    <TextField v-bind="field('group', '')" />
    <template v-if="entry.group">
      <NumberField v-bind="field('groupWeight', null)" placeholder="100" :min="0" />
      <SelectField v-bind="inherited('useGroupScoring')" />
    </template>
  </div>
  <CheckField v-if="entry.group" v-bind="field('groupOverride', false)" />
  <CheckField v-bind="field('useProbability', false)" />
  <NumberField v-if="entry.useProbability" v-bind="field('probability', null)" placeholder="100" :min="0" :max="100" />
  <CheckField v-bind="field('ignoreBudget', false)" />

  <h4>{{ t("lore.timers") }}</h4>
  <div class="fields">
    <NumberField
      v-for="name in ['sticky', 'cooldown', 'delay'] as const"
      :key="name"
      v-bind="field(name, null)"
      :min="0"
    />
  </div>
</template>

<style scoped>
h4 {
  padding-top: 10px;
  border-top: 1px solid var(--line);
}

.switches {
  --field-width: 190px;
}
</style>
