<script setup lang="ts">
import { computed, ref } from "vue";
import { useFields } from "../draft/fields.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import { t } from "../i18n/index.ts";
import { usePreview } from "../preview/store.ts";
import NoteBanner from "../ui/NoteBanner.vue";
import SearchBox from "../ui/SearchBox.vue";
import { explainSkills, explainTools } from "./explain.ts";
import PolicySection from "./PolicySection.vue";

const draft = useDraft();
const preview = usePreview();
const search = ref("");
const toolsField = useFields(
  () => draft.stack?.tools,
  () => ["tools"],
);

const tools = computed(() => explainTools(draft.stack?.tools, preview.request?.available.tools ?? []));
const skills = computed(() => explainSkills(draft.stack?.skills, preview.request?.available.skills ?? []));
</script>

<template>
  <div class="bar"><SearchBox v-model="search" :label="t('policy.filter')" /></div>
  <NoteBanner v-if="preview.request?.sample" class="small" level="advice" :text="t('policy.sampleNote')" />
  <div class="scroll">
    <PolicySection resource="tools" :known="tools" :search>
      <ChipsField v-bind="toolsField('initial')" :label="t('policy.initialList')" :hint="t('policy.initialHint')" />
    </PolicySection>
    <PolicySection resource="skills" :known="skills" :search />
  </div>
</template>
