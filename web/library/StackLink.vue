<script setup lang="ts">
import { computed } from "vue";
import { useNavigation } from "../shell/navigation.ts";
import { useLibrary } from "./store.ts";

/** `keepsPlace`: the same item or rule is selected there. */
const { selector, keepsPlace } = defineProps<{ selector: string; keepsPlace?: boolean }>();
const library = useLibrary();
const navigation = useNavigation();

const stack = computed(() => library.stacks.find((it) => it.selector === selector));

async function open(): Promise<void> {
  const { place } = navigation;
  if (stack.value) await library.open(stack.value);
  if (keepsPlace) navigation.place = place;
}
</script>

<template>
  <button type="button" class="clip" :disabled="!stack" @click="open">{{ selector }}</button>
</template>

<style scoped>
button:enabled {
  color: var(--accent);
  text-decoration: underline;
}
</style>
