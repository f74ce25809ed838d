<script setup lang="ts">
import { Play } from "@lucide/vue";
import { computed } from "vue";
import { parseSelector } from "../../shared/selector.ts";
import type { StackSummary } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import LevelCount from "../ui/LevelCount.vue";
import { useSessions } from "./sessions.ts";
import { useLibrary } from "./store.ts";

const { stack } = defineProps<{ stack: StackSummary }>();
const draft = useDraft();
const library = useLibrary();
const sessions = useSessions();

const users = computed(() => sessions.running(stack.selector).map(({ id }) => sessions.nameOf(id)));
</script>

<template>
  <button
    type="button"
    class="pick"
    :title="[stack.name, stack.selector, stack.description].filter(Boolean).join('\n')"
    :aria-current="stack.file === draft.saved?.file"
    @click="library.open(stack)"
  >
    <span class="row">
      <span class="name clip">{{ stack.name || stack.id }}</span>
      <span v-if="draft.isShelved(stack.file)" class="dot" role="img" :aria-label="t('toolbar.unsaved')" />
    </span>
    <span class="row small">
      <span class="grow clip muted">{{ parseSelector(stack.selector).id }}</span>
      <span v-if="stack.legacy" class="tag" data-tone="plain">{{ t("library.legacy") }}</span>
      <LevelCount level="error" :count="stack.errors" />
      <LevelCount level="warning" :count="stack.warnings" />
      <span v-if="users.length" class="tag" data-tone="good" :title="users.join(', ')">
        <Play />{{ t("library.running", { count: users.length }) }}
      </span>
    </span>
  </button>
</template>

<style scoped>
.name {
  font-weight: 500;
}

.dot {
  flex: none;
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: var(--warning);
}
</style>
