<script setup lang="ts">
import { X } from "@lucide/vue";
import { t } from "../i18n/index.ts";
import IconButton from "../ui/IconButton.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useLayers } from "./layers.ts";
import StackLink from "./StackLink.vue";

const layers = useLayers();
</script>

<template>
  <section v-if="layers.all.length || layers.faults.length" class="small" :aria-label="t('layers.title')">
    <h2 class="caption">{{ t("layers.title") }}</h2>
    <NoteBanner v-for="fault in layers.faults" :key="fault" level="error" :text="fault" />
    <template v-for="{ name, selector = name, owner, error } in layers.all" :key="`${owner} ${name}`">
      <p class="row">
        <StackLink :selector />
        <span class="grow clip muted">{{ t(`layers.${owner}Tag`) }}</span>
        <IconButton :icon="X" :label="t('layers.off', { name })" @click="layers.set(selector, owner, false)" />
      </p>
      <NoteBanner v-if="error" level="error" :text="error" />
    </template>
  </section>
</template>
