<script setup lang="ts" generic="Value extends Listed">
import type { EntryOrigin } from "../../shared/origins.ts";
import { t } from "../i18n/index.ts";
import StackLink from "../library/StackLink.vue";
import type { Entry, EntryList, Listed } from "./entries.ts";

defineProps<{ list: EntryList<Value>; entry: Entry<Value>; origin: EntryOrigin }>();
</script>

<template>
  <div class="origin row small sunken">
    <span>{{ t(entry.isOverridden ? "inherit.overrides" : "inherit.from") }}</span>
    <StackLink v-for="selector in [origin.from, ...origin.changedBy]" :key="selector" :selector keeps-place />
    <span class="grow" />
    <button v-if="entry.isOverridden" type="button" class="button" @click="list.revert(entry)">
      {{ t("inherit.revert") }}
    </button>
    <button v-else type="button" class="button" data-focus="override" @click="list.override(entry)">
      {{ t("inherit.override") }}
    </button>
  </div>
</template>

<style scoped>
.origin {
  flex: none;
  flex-wrap: wrap;
  padding: 6px 12px;
  border-bottom: 1px solid var(--line);
}
</style>
