<script setup lang="ts">
import {
  Check,
  Download,
  Ellipsis,
  GitBranchPlus,
  GitFork,
  Layers,
  PencilLine,
  Redo2,
  RotateCcw,
  Trash2,
  Undo2,
} from "@lucide/vue";
import { DropdownMenuCheckboxItem, DropdownMenuItem, DropdownMenuSeparator } from "reka-ui";
import type { StackSummary } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import ActivateMenu from "../library/ActivateMenu.vue";
import { useLayers } from "../library/layers.ts";
import IconButton from "../ui/IconButton.vue";
import MenuButton from "../ui/MenuButton.vue";
import { MODIFIER, saveDraft } from "./commands.ts";
import { useNavigation } from "./navigation.ts";

const OWNERS = { project: ["team", "me"], global: ["me", "global"], package: ["team", "me", "global"] } as const;

defineProps<{ stack: StackSummary }>();
const draft = useDraft();
const layers = useLayers();
const navigation = useNavigation();
</script>

<template>
  <span class="state small" :class="draft.isDirty ? 'toned' : 'muted'" data-tone="warning" role="status">
    {{ t(draft.isSaving ? "toolbar.saving" : draft.isDirty ? "toolbar.unsaved" : "toolbar.saved") }}
  </span>
  <IconButton :icon="Undo2" :label="t('toolbar.undo')" :disabled="!draft.canUndo" @click="draft.undo" />
  <IconButton :icon="Redo2" :label="t('toolbar.redo')" :disabled="!draft.canRedo" @click="draft.redo" />
  <ActivateMenu />
  <button type="button" class="button primary" :title="`${MODIFIER}S`" :disabled="!draft.isDirty" @click="saveDraft">
    {{ t("toolbar.save") }}
  </button>
  <MenuButton>
    <template #button><IconButton :icon="Ellipsis" :label="t('toolbar.more')" /></template>
    <DropdownMenuItem :disabled="draft.isDeleted" @select="navigation.dialog = { name: 'fork', stack }">
      <GitFork />{{ t("toolbar.fork") }}
    </DropdownMenuItem>
    <DropdownMenuItem :disabled="draft.isDeleted" @select="navigation.dialog = { name: 'new', parent: stack }">
      <GitBranchPlus />{{ t("inherit.extend") }}
    </DropdownMenuItem>
    <DropdownMenuItem
      :disabled="draft.isDeleted || stack.scope === 'package'"
      @select="navigation.dialog = { name: 'rename', stack }"
    >
      <PencilLine />{{ t("toolbar.rename") }}
    </DropdownMenuItem>
    <DropdownMenuItem :disabled="draft.isDeleted || Boolean(draft.unreadable)" @select="draft.download('saved')">
      <Download />{{ t(draft.isDirty ? "toolbar.exportSaved" : "toolbar.export") }}
    </DropdownMenuItem>
    <DropdownMenuItem v-if="draft.isDirty" @select="draft.download('draft')">
      <Download />{{ t("toolbar.exportDraft") }}
    </DropdownMenuItem>
    <DropdownMenuItem :disabled="!draft.isDirty" @select="draft.revert">
      <RotateCcw />{{ t("toolbar.discard") }}
    </DropdownMenuItem>
    <DropdownMenuSeparator />
    <DropdownMenuCheckboxItem
      v-for="owner in OWNERS[stack.scope]"
      :key="owner"
      :model-value="layers.isOn(stack.selector, owner)"
      :disabled="draft.isDeleted"
      @update:model-value="layers.set(stack.selector, owner, $event)"
    >
      <Layers /><span class="grow">{{ t(`layers.${owner}`) }}</span
      ><Check v-if="layers.isOn(stack.selector, owner)" />
    </DropdownMenuCheckboxItem>
    <DropdownMenuSeparator />
    <DropdownMenuItem
      :disabled="draft.isDeleted || stack.scope === 'package'"
      @select="navigation.dialog = { name: 'delete', stack }"
    >
      <Trash2 />{{ t("toolbar.delete") }}
    </DropdownMenuItem>
  </MenuButton>
</template>

<style scoped>
.state {
  margin-right: 4px;
  white-space: nowrap;
}
</style>
