<script setup lang="ts">
import { Plug, Plus, Type } from "@lucide/vue";
import { DropdownMenuItem, DropdownMenuLabel } from "reka-ui";
import { computed } from "vue";
import { t } from "../i18n/index.ts";
import { useCatalog } from "../library/catalog.ts";
import MenuButton from "../ui/MenuButton.vue";
import { isHistory, type ItemFile } from "./item.ts";

/** The item after which the new one will stand. */
const { beside } = defineProps<{ beside?: ItemFile }>();
const emit = defineEmits<{ add: [item: ItemFile] }>();
const catalog = useCatalog();

const role = computed(() => (beside && isHistory(beside) ? "user" : (beside?.role ?? "system")));

function addSlot(slot: string): void {
  emit("add", { kind: "slot", id: slot, ...(slot !== "chat-history" && { role: role.value }), slot });
}
</script>

<template>
  <MenuButton align="start">
    <template #button>
      <button type="button" class="button" data-focus="add"><Plus />{{ t("common.add") }}</button>
    </template>
    <DropdownMenuItem @select="emit('add', { kind: 'block', id: 'block', role, content: '' })">
      <Type class="muted" />
      <span>{{ t("items.block") }}</span>
      <span class="muted small clip">{{ t("items.blockHint") }}</span>
    </DropdownMenuItem>
    <DropdownMenuLabel class="caption">{{ t("items.slots") }}</DropdownMenuLabel>
    <DropdownMenuItem
      v-for="{ name, description } in catalog.slots"
      :key="name"
      :title="description"
      @select="addSlot(name)"
    >
      <Plug class="muted" />
      <span class="number">{{ name }}</span>
      <span class="muted small clip">{{ description }}</span>
    </DropdownMenuItem>
  </MenuButton>
</template>
