<script setup lang="ts">
import { X } from "@lucide/vue";
import { computed } from "vue";
import CheckField from "../forms/CheckField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import ScopeField from "../library/ScopeField.vue";
import { useLibrary } from "../library/store.ts";
import { useNotices } from "../shell/notices.ts";
import IconButton from "../ui/IconButton.vue";
import FileButton from "./FileButton.vue";
import { type Choices, joinsStack, type Outcome } from "./plan.ts";
import { uploadOf } from "./upload.ts";

const { found } = defineProps<{ found: Outcome }>();
const choices = defineModel<Choices>({ required: true });
const library = useLibrary();
const notices = useNotices();

const stacks = computed(() => Object.fromEntries(library.stacks.map(({ selector }) => [selector, selector])));
const orders = computed(() =>
  Object.fromEntries(
    found.orders.map(({ characterId: id, prompts: count }) => [id, t("import.orderOption", { id, count })]),
  ),
);

const addCard = (file: File): Promise<void> => notices.attempt(async () => (choices.value.card = await uploadOf(file)));
</script>

<template>
  <SelectField
    v-if="joinsStack(found) || found.counts?.rules"
    v-model="choices.into"
    :label="t(found.kind === 'lorebook' ? 'import.bookInto' : 'import.into')"
    :options="stacks"
  />
  <template v-if="!joinsStack(found)">
    <TextField
      v-if="(found.counts?.agents ?? 1) === 1"
      v-model="choices.id"
      :label="t('common.id')"
      :placeholder="found.id"
    />
    <ScopeField v-model="choices.scope" />
  </template>
  <SelectField
    v-if="found.orders.length > 1"
    v-model="choices.order"
    :label="t('import.order')"
    :options="orders"
    :fallback="String(found.characterId)"
    :hint="t('import.orderHint')"
  />
  <SelectField
    v-if="found.kind === 'card' && library.stacks.length"
    v-model="choices.extends"
    :label="t('import.extends')"
    :options="{ '': t('import.standsAlone'), ...stacks }"
    :hint="t('import.extendsHint')"
  />
  <template v-if="found.kind === 'preset' || found.kind === 'card'">
    <div class="fields">
      <TextField v-model="choices.char" :label="t('import.char')" />
      <TextField v-model="choices.user" :label="t('import.user')" />
    </div>
    <CheckField v-model="choices.keepTools" :label="t('import.keepTools')" :hint="t('import.keepToolsHint')" />
  </template>
  <div v-if="choices.card" class="row">
    <span class="muted">{{ t("import.card") }}</span>
    <code class="clip">{{ choices.card.fileName }}</code>
    <IconButton
      :icon="X"
      :label="t('common.remove', { name: choices.card.fileName })"
      @click="choices.card = undefined"
    />
  </div>
  <FileButton v-else-if="found.kind === 'preset'" :label="t('import.cardFile')" @pick="addCard" />
</template>
