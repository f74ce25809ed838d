<script setup lang="ts">
import { computed } from "vue";
import type { Piece } from "../../shared/plan.ts";
import { t } from "../i18n/index.ts";
import { passagesOf } from "./passages.ts";
import PassageText from "./PassageText.vue";

const { pieces, toolCalls = [] } = defineProps<{
  sender: "system" | "user" | "assistant" | "toolResult";
  pieces: Piece[];
  toolCalls?: string[];
  images?: number;
}>();

const passages = computed(() => passagesOf(pieces));
</script>

<template>
  <article class="message card" :data-tone="sender">
    <header class="row">
      <h3 class="caption">{{ t(`role.${sender}`) }}</h3>
      <span v-for="(name, index) in toolCalls" :key="index" class="tag" data-tone="plain">
        {{ t("preview.calls", { name }) }}
      </span>
      <span v-if="images" class="tag" data-tone="plain">{{ t("preview.images", { count: images }) }}</span>
    </header>
    <PassageText v-for="(passage, index) in passages" :key="index" :passage />
  </article>
</template>

<style scoped>
.message {
  overflow: clip;
  content-visibility: auto;
  contain-intrinsic-size: auto 80px;
}

header {
  flex-wrap: wrap;
  padding: 7px 10px 1px;
}

header:last-child {
  padding-bottom: 7px;
}

h3 {
  color: var(--tone);
}
</style>
