<script setup lang="ts">
import { Copy } from "@lucide/vue";
import { t } from "../i18n/index.ts";
import { useNotices } from "../shell/notices.ts";
import IconButton from "./IconButton.vue";

const { text } = defineProps<{ text: () => string }>();
const notices = useNotices();

const copy = (): Promise<void> => notices.attempt(() => navigator.clipboard.writeText(text()), t("common.copied"));
</script>

<template>
  <IconButton :icon="Copy" :label="t('common.copy')" @click="copy" />
</template>
