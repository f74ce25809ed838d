<script setup lang="ts">
import { computed } from "vue";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { useNavigation } from "../shell/navigation.ts";
import type { Passage } from "./passages.ts";
import { usePreview } from "./store.ts";

const { passage } = defineProps<{ passage: Passage }>();
const navigation = useNavigation();
const draft = useDraft();
const preview = usePreview();

const isSelected = computed(() => passage.itemId !== undefined && passage.itemId === preview.selectedItem);
const source = computed(() => {
  const { itemId, section } = passage;
  return itemId ? preview.itemNames.get(itemId) || itemId : section && t("tokens.pi", { id: section });
});
const rules = computed(() => new Set(passage.pieces.flatMap((piece) => piece.rules ?? [])));

function pick(): void {
  // Dragging over text is for copying it.
  const { itemId } = passage;
  if (itemId === undefined || !getSelection()?.isCollapsed) return;
  // A layer's items have no row here.
  const isForeign = itemId.includes("/") && !draft.stack?.items.some(({ id }) => id === itemId);
  if (!isForeign) navigation.showItem(itemId);
}
</script>

<template>
  <div class="passage" :class="{ selected: isSelected }" :data-item="passage.itemId" @click="pick">
    <div v-if="$slots.default || source || rules.size" class="source row muted">
      <slot />
      <span class="clip">{{ source }}</span>
      <span v-for="rule in rules" :key="rule" class="tag" data-tone="custom">{{ t("preview.rule", { rule }) }}</span>
    </div>
    <div class="verbatim">
      <span
        v-for="({ text, macro, secret }, index) in passage.pieces"
        :key="index"
        :class="{ 'syntax-macro': macro, secret }"
        :title="secret ? t('secrets.placeholder', { name: secret }) : macro"
        >{{ text }}</span
      >
    </div>
  </div>
</template>

<style scoped>
.passage {
  padding: 6px 10px;
  content-visibility: auto;
  contain-intrinsic-size: auto 80px;
  scroll-margin: 36px 0 12px;
}

.passage[data-item] {
  cursor: pointer;
}

.passage[data-item]:hover {
  background: var(--surface-sunken);
}

.passage[data-item].selected {
  background: color-mix(in srgb, var(--accent-soft) 60%, var(--surface));
  box-shadow: inset 2px 0 var(--accent);
}

.source {
  flex-wrap: wrap;
  gap: 2px 8px;
  font-size: 11px;
}

.secret {
  border-radius: 3px;
  outline: 1px dashed var(--accent);
}
</style>
