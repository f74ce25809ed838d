<script setup lang="ts" generic="Value extends Listed">
import { computed, nextTick, onMounted, ref, useId, useTemplateRef, watch } from "vue";
import { parseSelector } from "../../shared/selector.ts";
import { t } from "../i18n/index.ts";
import type { Entry, EntryList, Listed, RowLook } from "./entries.ts";
import EntryRow from "./EntryRow.vue";

const { list, shown, look } = defineProps<{
  label: string;
  list: EntryList<Value>;
  /** The entries that pass the filter. */
  shown: Entry<Value>[];
  look: (entry: Entry<Value>) => RowLook;
}>();

const element = useTemplateRef<HTMLElement>("list");
const helpId = useId();
const announcement = ref("");
const dragged = ref<number>();
/** The gap that a drop would fill, counted in rows. */
const gap = ref<{ row: number; side: "above" | "below" }>();

const tabStop = computed(() => (shown.find((entry) => entry === list.selected) ?? shown[0])?.key);
const rows = computed(() => {
  let lastGroup: string | undefined;
  return shown.map((entry, row) => {
    const seen = look(entry);
    const heading = seen.group === lastGroup ? undefined : (lastGroup = seen.group);
    const props = {
      ...seen,
      origin: entry.origin && parseSelector(entry.origin.from).id + (entry.isOverridden ? " *" : ""),
      enabled: entry.value.enabled !== false,
      isSelected: entry === list.selected,
      isTabStop: entry.key === tabStop.value,
      class: dragged.value === row ? "dragged" : gap.value?.row === row && gap.value.side,
      "data-row": row,
    };
    return { key: entry.key, heading, props };
  });
});

/** One set of listeners serves all rows. */
function rowOf({ target }: Event): { row: number; entry?: Entry<Value>; box?: DOMRect } {
  const item = (target as Element).closest<HTMLElement>("[data-row]");
  const row = Number(item?.dataset.row);
  return { row, entry: shown[row], box: item?.getBoundingClientRect() };
}

function onClick(event: MouseEvent): void {
  const { entry } = rowOf(event);
  if (!entry) return;
  if (!(event.target instanceof HTMLInputElement)) list.select(entry.key);
  else if (entry.isLocked && !entry.origin) event.preventDefault();
  else list.toggle(entry);
}

function move(entry: Entry<Value>, to: number): void {
  list.move(entry, to);
  announcement.value = t("list.moved", { name: look(entry).label, position: to + 1, total: list.entries.length });
}

async function onKey(event: KeyboardEvent): Promise<void> {
  const { row, entry } = rowOf(event);
  const targets: Record<string, number> = { ArrowUp: row - 1, ArrowDown: row + 1, Home: 0, End: shown.length - 1 };
  const target = shown[targets[event.key] ?? -1];
  if (!entry || !(target || event.key === "Delete")) return;
  event.preventDefault();
  if (!target) list.remove(entry);
  else if (event.altKey) move(entry, target.index);
  else list.select(target.key);
  await nextTick();
  selectedButton()?.focus();
}

function onDragStart(event: DragEvent): void {
  dragged.value = rowOf(event).row;
  // Firefox starts no drag without data.
  event.dataTransfer?.setData("application/x-pi-forge-row", "");
}

function onDragOver(event: DragEvent): void {
  const { row, box } = rowOf(event);
  if (dragged.value === undefined) return;
  event.preventDefault();
  if (box) gap.value = { row, side: event.clientY < box.top + box.height / 2 ? "above" : "below" };
}

function onDrop(event: DragEvent): void {
  onDragOver(event);
  const [entry, beside] = [shown[dragged.value ?? -1], shown[gap.value?.row ?? -1]];
  if (!entry || !beside) return;
  const before = beside.index + Number(gap.value?.side === "below");
  move(entry, before > entry.index ? before - 1 : before);
}

const selectedButton = (): HTMLElement | null | undefined => element.value?.querySelector("[aria-current=true]");
const scrollToSelected = (): void => selectedButton()?.scrollIntoView({ block: "nearest" });
onMounted(scrollToSelected);
watch(() => list.selected?.index, scrollToSelected, { flush: "post" });
</script>

<template>
  <div class="scroll">
    <ul
      ref="list"
      :aria-label="label"
      :aria-describedby="helpId"
      @click="onClick"
      @keydown="onKey"
      @dragstart="onDragStart"
      @dragenter="onDragOver"
      @dragover="onDragOver"
      @drop="onDrop"
      @dragend="dragged = gap = undefined"
    >
      <li v-for="{ key, heading, props } in rows" :key="key" v-memo="[heading, ...Object.values(props)]">
        <p v-if="heading" class="caption list-heading">{{ heading }}</p>
        <EntryRow v-bind="props" />
      </li>
    </ul>
    <p v-if="!shown.length && list.entries.length" class="empty">{{ t("common.noMatch") }}</p>
    <p :id="helpId" hidden>{{ t("list.keys") }}</p>
    <p class="unseen" aria-live="polite">{{ announcement }}</p>
  </div>
</template>

<style scoped>
.above {
  box-shadow: inset 0 2px var(--accent);
}

.below {
  box-shadow: inset 0 -2px var(--accent);
}

.dragged {
  opacity: 0.4;
}
</style>
