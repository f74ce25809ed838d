<script setup lang="ts">
import { computed, ref, useTemplateRef, watch } from "vue";
import type { RequestView } from "../../shared/preview.ts";
import { language, t } from "../i18n/index.ts";
import MessageCard from "./MessageCard.vue";
import { usePreview } from "./store.ts";

const NEWEST_MESSAGES = 60;

const { request } = defineProps<{ request: RequestView }>();
const preview = usePreview();
const element = useTemplateRef<HTMLElement>("element");
const showsAll = ref(false);

/** The older part of a long conversation is folded. The stack's own messages always show. */
const folded = computed(() => {
  const conversation = showsAll.value ? [] : request.messages.filter(({ origin }) => origin !== "stack");
  return new Set(conversation.slice(0, -NEWEST_MESSAGES));
});
const rows = computed(() => {
  const [firstFolded] = folded.value;
  return request.messages.filter((message) => message === firstFolded || !folded.value.has(message));
});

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
    <div v-for="(message, index) in rows" :key="index" v-memo="[JSON.stringify(message), folded.size, language]">
      <button v-if="folded.has(message)" type="button" class="button unfold" @click="showsAll = true">
        {{ t("preview.earlier", { count: folded.size }) }}
      </button>
      <MessageCard
        v-else
        :sender="message.role"
        :is-update="message.role === 'system'"
        :pieces="message.pieces"
        :tool-calls="message.toolCalls"
        :images="message.images"
      />
    </div>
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

.unfold {
  width: 100%;
}

.tools {
  padding: 7px 10px;
}
</style>
