<script setup lang="ts">
import { useTemplateRef, watch } from "vue";
import type { RequestView } from "../../shared/preview.ts";
import { t } from "../i18n/index.ts";
import MessageCard from "./MessageCard.vue";
import { usePreview } from "./store.ts";

defineProps<{ request: RequestView }>();
const preview = usePreview();
const element = useTemplateRef("element");

/** Brings the selected item's text into view, unless some of it is there already. */
function revealSelected(): void {
  const view = element.value?.getBoundingClientRect();
  const passages = [...(element.value?.querySelectorAll(".selected") ?? [])];
  const isInView = (passage: Element): boolean => {
    const { top, bottom } = passage.getBoundingClientRect();
    return view !== undefined && top < view.bottom && bottom > view.top;
  };
  if (!passages.some(isInView)) passages[0]?.scrollIntoView({ block: "start" });
}

watch(() => preview.selectedItem, revealSelected, { flush: "post" });
</script>

<template>
  <div ref="element" class="request form scroll" tabindex="0" role="group" :aria-label="t('preview.request')">
    <MessageCard sender="system" :pieces="request.systemPieces" />
    <MessageCard
      v-for="({ role, pieces, toolCalls, images }, index) in request.messages"
      :key="index"
      :sender="role"
      :pieces
      :tool-calls
      :images
    />
    <article class="card tools">
      <h3 class="caption">{{ t("policy.tools") }}</h3>
      <p class="verbatim">{{ request.tools.join(", ") || t("common.none") }}</p>
    </article>
  </div>
</template>

<style scoped>
.request {
  gap: 8px;
  padding: 10px;
}

.tools {
  padding: 7px 10px;
}
</style>
