<script setup lang="ts">
import { computed } from "vue";
import { ownValue } from "../../shared/json.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import { useDraft } from "../draft/store.ts";
import CheckField from "../forms/CheckField.vue";
import ChipsField from "../forms/ChipsField.vue";
import { t } from "../i18n/index.ts";
import { useLayers } from "../library/layers.ts";
import { useProblems } from "../preview/problems.ts";
import SecretList from "./SecretList.vue";

const draft = useDraft();
const layers = useLayers();
const problems = useProblems();
const settings = computed(() => draft.stack?.secrets);

/** Sets the whole object, since removing its last key would remove it too, and so switch masking off. */
function change(key: keyof SecretSettings, value: unknown): void {
  const byDefault = ["files", "env", "detect"].includes(key) ? true : [];
  const changed = { ...settings.value, [key]: value ?? byDefault };
  if ((value ?? ownValue(draft.inherited?.secrets, key)) === undefined) delete changed[key];
  draft.set(["secrets"], changed);
}

function listOf(key: keyof SecretSettings): string[] | undefined {
  const value = settings.value?.[key];
  return Array.isArray(value) ? (value as string[]) : undefined;
}
</script>

<template>
  <div class="scroll">
    <div class="settings switches form">
      <fieldset :disabled="!!draft.inherited?.secrets">
        <CheckField
          :model-value="settings !== undefined"
          :label="t('secrets.enable')"
          :hint="t('secrets.enableHint')"
          :problems="problems.all.filter(({ path }) => path === 'secrets')"
          @update:model-value="draft.set(['secrets'], $event ? {} : undefined)"
        />
      </fieldset>
      <p v-if="draft.inherited?.secrets" class="small muted">{{ t("secrets.byParent") }}</p>
      <p
        v-for="{ name, owner } in layers.all.filter(({ masks }) => masks)"
        :key="`${owner} ${name}`"
        class="small muted"
      >
        {{ t("secrets.byLayer", { name }) }}
      </p>
      <template v-if="settings">
        <template v-for="source in ['files', 'env', 'detect'] as const" :key="source">
          <CheckField
            :model-value="settings[source] !== false"
            fallback
            :label="t(`secrets.${source}`)"
            :hint="t(`secrets.${source}Hint`)"
            @update:model-value="change(source, $event)"
          />
          <div v-if="source !== 'detect' && settings[source] !== false" class="dependent">
            <ChipsField
              :model-value="listOf(source)"
              :verbatim="source === 'files'"
              :label="t(`secrets.${source}More`)"
              :problems="problems.under(`secrets.${source}`)"
              @update:model-value="change(source, $event)"
            />
          </div>
        </template>
        <ChipsField
          v-for="list in ['patterns', 'allow', 'restoreIn'] as const"
          :key="list"
          :model-value="listOf(list)"
          :verbatim="list !== 'restoreIn'"
          :label="t(`secrets.${list}`)"
          :hint="t(`secrets.${list}Hint`)"
          :problems="problems.under(`secrets.${list}`)"
          @update:model-value="change(list, $event)"
        />
      </template>
      <SecretList />
    </div>
  </div>
</template>
