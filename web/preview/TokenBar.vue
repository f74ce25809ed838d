<script setup lang="ts">
import { computed } from "vue";
import type { RequestView, TokenUse } from "../../shared/preview.ts";
import { formatNumber, t } from "../i18n/index.ts";

const { tokens, names } = defineProps<{
  tokens: RequestView["tokens"];
  /** Items' names by id. */
  names?: Map<string, string>;
  withLegend?: boolean;
}>();
const emit = defineEmits<{ pick: [itemId: string] }>();

const COLOURS = ["blue", "violet", "teal", "warning", "rose", "good"];

const tint = (colour: string, percent: number): string =>
  `color-mix(in srgb, var(--${colour}) ${percent}%, var(--surface))`;
const largestFirst = (a: TokenUse, b: TokenUse): number => b.tokens - a.tokens;

/** In the request's order. Only the largest get a colour, so that they stand out among hundreds. */
const shares = computed(() => {
  const largest = new Set(tokens.uses.toSorted(largestFirst).slice(0, COLOURS.length));
  const colours = COLOURS.values();
  return tokens.uses.map((use, index) => ({
    ...use,
    label: use.kind === "item" ? names?.get(use.id) || use.id : t(`tokens.${use.kind}`, { id: use.id }),
    background: largest.has(use) ? tint(colours.next().value ?? "", 75) : tint("text-muted", index % 2 ? 35 : 45),
  }));
});

function pick({ kind, id }: TokenUse): void {
  if (kind === "item") emit("pick", id);
}
</script>

<template>
  <div class="shares" aria-hidden="true">
    <span
      v-for="share in shares"
      :key="`${share.kind} ${share.id}`"
      v-memo="[share.label, share.tokens, share.background]"
      :style="{ flexGrow: share.tokens, background: share.background }"
      :title="`${share.label}: ${formatNumber(share.tokens)}`"
      @click="pick(share)"
    />
  </div>
  <ul v-if="withLegend" class="legend small" :aria-label="t('tokens.byItem')">
    <li v-for="share in shares.toSorted(largestFirst)" :key="`${share.kind} ${share.id}`">
      <component :is="share.kind === 'item' ? 'button' : 'div'" class="row" @click="pick(share)">
        <span class="swatch" :style="{ background: share.background }" />
        <span class="clip">{{ share.label }}</span>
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

.shares > span:hover {
  filter: brightness(1.2);
}

.legend {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  column-gap: 10px;
  max-height: 108px;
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
}
</style>
