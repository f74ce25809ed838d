<script setup lang="ts">
import type { Component } from "vue";

defineProps<{ icon: Component; label: string }>();
</script>

<template>
  <button type="button" class="button quiet" :title="label" :aria-label="label"><component :is="icon" /></button>
</template>
