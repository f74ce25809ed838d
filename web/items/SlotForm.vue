<script setup lang="ts">
import { computed } from "vue";
import { PI_SECTIONS } from "../../shared/facts.ts";
import { formatPath, ownValue } from "../../shared/json.ts";
import type { SlotOption } from "../../shared/module-api.ts";
import { blankLike } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import FieldNotes from "../forms/FieldNotes.vue";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";
import { useCatalog } from "../library/catalog.ts";
import type { Entry } from "../lists/entries.ts";
import { useProblems } from "../preview/problems.ts";
import { isPiSection, type ItemFile } from "./item.ts";
import SectionToBlock from "./SectionToBlock.vue";
import SlotOptionField from "./SlotOptionField.vue";

const { entry } = defineProps<{ entry: Entry<ItemFile> }>();
const draft = useDraft();
const catalog = useCatalog();
const problems = useProblems();

const slot = computed(() => catalog.slots.find(({ name }) => name === entry.value.slot));
const slots = computed(() => Object.fromEntries(catalog.slots.map(({ name }) => [name, name])));
const problemsAt = (...keys: string[]): ReturnType<typeof problems.under> =>
  problems.under(formatPath([...entry.path, ...keys]));
/** Those of the options as a whole, and of any that the slot does not know. */
const strayProblems = computed(() => {
  const placed = Object.keys(slot.value?.options ?? {}).flatMap((name) => problemsAt("options", name));
  return problemsAt("options").filter((problem) => !placed.includes(problem));
});

function setOption(name: string, option: SlotOption, value: unknown): void {
  // A field that is typed in must not empty itself on the way past its default.
  const isPicked = option.type === "boolean" || option.type === "enum";
  const unset = (isPicked ? option.default : undefined) ?? blankLike(ownValue(entry.value.options, name));
  draft.set([...entry.path, "options", name], value, unset);
}

/** One slot's options mean nothing to another. */
function changeSlot(name?: string): void {
  const { options, ...item } = entry.value;
  draft.set(entry.path, { ...item, slot: name });
}
</script>

<template>
  <SelectField
    :model-value="entry.value.slot"
    :label="t('items.slot')"
    :options="slots"
    :hint="slot?.description"
    :problems="problemsAt('slot')"
    @update:model-value="changeSlot"
  />
  <SlotOptionField
    v-for="(option, name) in slot?.options"
    :key="`${slot?.name} ${name}`"
    :label="name"
    :option
    :suggestions="isPiSection(entry.value) ? PI_SECTIONS : option.values"
    :value="ownValue(entry.value.options, name)"
    :problems="problemsAt('options', name)"
    @change="setOption(name, option, $event)"
  />
  <FieldNotes :problems="strayProblems" />
  <SectionToBlock v-if="isPiSection(entry.value)" :entry />
</template>
