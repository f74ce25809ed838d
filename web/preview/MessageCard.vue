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
  /** A system message in the middle of the conversation. */
  isUpdate?: boolean;
}>();

const passages = computed(() => passagesOf(pieces));
</script>

<template>
  <article class="message card" :data-tone="sender">
    <PassageText :passage="passages[0] ?? { pieces: [] }">
      <h3 class="caption">{{ t(`role.${sender}`) }}</h3>
      <span v-if="isUpdate" class="tag" data-tone="plain">{{ t("preview.update") }}</span>
      <span v-for="(name, index) in toolCalls" :key="index" class="tag" data-tone="plain">
        {{ t("preview.calls", { name }) }}
      </span>
      <span v-if="images" class="tag" data-tone="plain">{{ t("preview.images", { count: images }) }}</span>
    </PassageText>
    <!-- Each compile makes new objects, but a key press changes few of them. -->
    <PassageText
      v-for="(passage, index) in passages.slice(1)"
      :key="index"
      v-memo="[JSON.stringify(passage)]"
      :passage
    />
  </article>
</template>

<style scoped>
.message {
  overflow: clip;
}

h3 {
  color: var(--tone);
}
</style>
