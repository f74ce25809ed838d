<script setup lang="ts">
import { computed, ref } from "vue";
import { sameJson } from "../../shared/json.ts";
import { narrowed, type Policy } from "../../shared/policy.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import { t } from "../i18n/index.ts";
import { useLayers } from "../library/layers.ts";
import { usePreview } from "../preview/store.ts";
import NoteBanner from "../ui/NoteBanner.vue";
import SearchBox from "../ui/SearchBox.vue";
import { explainSkills, explainTools } from "./explain.ts";
import PolicySection from "./PolicySection.vue";

const draft = useDraft();
const layers = useLayers();
const preview = usePreview();
const search = ref("");
const toolsField = useFields(
  () => draft.stack?.tools,
  () => ["tools"],
);

/** The compiled request has the last word, for as long as it is that of these policies. */
const request = computed(() => {
  const { draft: compiled, failure } = preview.compiled ?? {};
  const policiesOf = (stack?: StackFile): unknown[] => [stack?.tools, stack?.skills];
  return !failure && sameJson(policiesOf(compiled?.stack), policiesOf(draft.own)) ? preview.request : undefined;
});
const inForce = (resource: "tools" | "skills"): Policy | undefined =>
  layers
    .over(draft.saved?.selector)
    .reduce<Policy | undefined>((policy, layer) => narrowed(policy, layer[resource]), draft.stack?.[resource]);
const tools = computed(() => explainTools(inForce("tools"), preview.available?.tools ?? [], request.value?.tools));
const skills = computed(() => explainSkills(inForce("skills"), preview.available?.skills ?? [], request.value));
</script>

<template>
  <div class="bar"><SearchBox v-model="search" :label="t('policy.filter')" /></div>
  <NoteBanner v-if="preview.available?.sample" class="small" level="advice" :text="t('policy.sampleNote')" />
  <NoteBanner v-if="preview.compiled?.failure" class="small" level="warning" :text="t('policy.noLoad')" />
  <div class="scroll">
    <PolicySection resource="tools" :known="tools" :search>
      <ChipsField v-bind="toolsField('initial')" :label="t('policy.initialList')" :hint="t('policy.initialHint')" />
    </PolicySection>
    <PolicySection resource="skills" :known="skills" :search />
  </div>
</template>
