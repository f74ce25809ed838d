<script setup lang="ts">
import { computed } from "vue";
import type { RequestView, TokenUse } from "../../shared/preview.ts";
import { formatNumber, t } from "../i18n/index.ts";

const { tokens, names } = defineProps<{
  tokens: RequestView["tokens"];
  /** Items' names by id. */
  names?: Map<string, string | undefined>;
  withLegend?: boolean;
}>();
const emit = defineEmits<{ pick: [itemId: string] }>();

const COLOURS = ["violet", "blue", "teal", "warning", "rose", "good"];

const shares = computed(() =>
  tokens.uses.map((use, index) => ({
    ...use,
    label: use.kind === "item" ? names?.get(use.id) || use.id : t(`tokens.${use.kind}`, { id: use.id }),
    background: `var(--${use.kind === "tools" ? "text-muted" : COLOURS[index % COLOURS.length]})`,
  })),
);

function pick({ kind, id }: TokenUse): void {
  if (kind === "item") emit("pick", id);
}
</script>

<template>
  <div class="shares" aria-hidden="true">
    <span
      v-for="share in shares"
      :key="`${share.kind} ${share.id}`"
      :style="{ flexGrow: share.tokens, background: share.background }"
      :title="`${share.label}: ${formatNumber(share.tokens)}`"
      @click="pick(share)"
    />
  </div>
  <ul v-if="withLegend" class="legend small" :aria-label="t('tokens.byItem')">
    <li v-for="share in shares" :key="`${share.kind} ${share.id}`">
      <component :is="share.kind === 'item' ? 'button' : 'div'" class="row" @click="pick(share)">
        <span class="swatch" :style="{ background: share.background }" />
        <span class="grow clip">{{ share.label }}</span>
        <span class="muted number">{{ formatNumber(share.tokens) }}</span>
      </component>
    </li>
  </ul>
</template>

<style scoped>
.shares {
  display: flex;
  height: 8px;
  overflow: hidden;
  border-radius: 4px;
  background: var(--line);
}

.shares > span {
  opacity: 0.75;
}

.shares > span:hover {
  opacity: 1;
}

.legend {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  column-gap: 10px;
  max-height: 192px;
  margin: 6px -4px 0;
  overflow: auto;
}

.legend .row {
  width: 100%;
  height: 24px;
  padding: 0 4px;
  border-radius: 4px;
}

button:hover {
  background: var(--hover);
}

.swatch {
  flex: none;
  width: 8px;
  height: 8px;
  border-radius: 2px;
  opacity: 0.75;
}
</style>
