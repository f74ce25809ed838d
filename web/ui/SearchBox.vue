<script setup lang="ts">
import { Search } from "@lucide/vue";

defineProps<{ label: string }>();
const search = defineModel<string>({ required: true });
</script>

<template>
  <div class="search row grow">
    <Search class="muted" />
    <input v-model="search" class="input" type="search" :placeholder="label" :aria-label="label" data-scratch />
  </div>
</template>

<style scoped>
.search {
  position: relative;
}

.lucide {
  position: absolute;
  left: 7px;
}

.input {
  padding-left: 27px;
}
</style>
