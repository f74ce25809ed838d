<script setup lang="ts">
import { ChevronDown, ChevronRight } from "@lucide/vue";
import { computed } from "vue";
import type { StackSummary } from "../connection/api.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import SelectField from "../forms/SelectField.vue";
import TextField from "../forms/TextField.vue";
import { t } from "../i18n/index.ts";
import { syntaxOf } from "../items/item.ts";
import { useNavigation } from "../shell/navigation.ts";

defineProps<{ saved: StackSummary }>();
const draft = useDraft();
const navigation = useNavigation();
const field = useFields(
  () => draft.stack,
  () => [],
);

const MODES = ["replace", "append", "prepend"] as const;
const modes = computed(() => Object.fromEntries(MODES.map((mode) => [mode, t(`details.${mode}`)])));
const activations = computed(() => ({
  "": t("details.activateUnset"),
  true: t("details.activateAlways"),
  false: t("details.activateNever"),
}));
</script>

<template>
  <div class="bar">
    <h2 class="grow">
      <button
        type="button"
        class="row"
        data-focus="stack"
        :title="t('details.title')"
        :aria-expanded="navigation.showsDetails"
        @click="navigation.showsDetails = !navigation.showsDetails"
      >
        <component :is="navigation.showsDetails ? ChevronDown : ChevronRight" class="muted" />
        <span class="clip">{{ draft.stack?.name || saved.id }}</span>
        <span class="selector grow clip muted">{{ saved.selector }}</span>
      </button>
    </h2>
    <template v-if="draft.stack">
      <span class="tag" data-tone="plain" :title="t('details.mode')">{{
        modes[draft.stack.mode ?? "replace"] ?? draft.stack.mode
      }}</span>
      <span class="tag" data-tone="plain">{{ t(`syntax.${syntaxOf(draft.stack)}`) }}</span>
    </template>
  </div>
  <div v-if="navigation.showsDetails && draft.stack" class="details form">
    <div class="fields">
      <TextField v-bind="field('name')" :label="t('details.name')" />
      <SelectField v-bind="field('mode', 'replace')" :label="t('details.mode')" :options="modes" />
      <SelectField
        :model-value="draft.stack.autoActivate?.toString()"
        :label="t('details.autoActivate')"
        :options="activations"
        @update:model-value="draft.set(['autoActivate'], $event && $event === 'true')"
      />
    </div>
    <ChipsField
      :model-value="[draft.stack.extends ?? []].flat()"
      :problems="field('extends').problems"
      :label="t('details.extends')"
      :hint="t('details.extendsHint')"
      @update:model-value="draft.setOwn(['extends'], $event?.length === 1 ? $event[0] : $event)"
    />
    <TextField v-bind="field('description')" :label="t('details.description')" multiline />
    <code class="muted file">{{ saved.file }}</code>
  </div>
</template>

<style scoped>
h2 button {
  width: 100%;
  height: 28px;
}

.selector {
  font-weight: 400;
}

.details {
  --field-width: 190px;
  border-bottom: 1px solid var(--line);
}

.file {
  overflow-wrap: anywhere;
}
</style>
