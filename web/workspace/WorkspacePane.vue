<script setup lang="ts">
import { computed, watchEffect } from "vue";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import { type MessageKey, t } from "../i18n/index.ts";
import ReportText from "../import/ReportText.vue";
import ItemsTab from "../items/ItemsTab.vue";
import LoreTab from "../lore/LoreTab.vue";
import PolicyTab from "../policy/PolicyTab.vue";
import { useProblems } from "../preview/problems.ts";
import RulesTab from "../rules/RulesTab.vue";
import SecretsTab from "../secrets/SecretsTab.vue";
import { type Tab, useNavigation } from "../shell/navigation.ts";
import TabPanels from "../ui/TabPanels.vue";
import VersionList from "../versions/VersionList.vue";
import ContextTab from "./ContextTab.vue";
import JsonTab from "./JsonTab.vue";
import ModelTab from "./ModelTab.vue";
import ProblemsPanel from "./ProblemsPanel.vue";
import StackBanners from "./StackBanners.vue";
import StackDetails from "./StackDetails.vue";
import { homeOf } from "./tabs.ts";
import ValuesTab from "./ValuesTab.vue";

const FORM_TABS: Tab[] = ["items", "values", "context", "model", "lore", "regex", "policy", "secrets"];
const TABS: Tab[] = [...FORM_TABS, "json", "versions", "report"];

const draft = useDraft();
const navigation = useNavigation();
const problems = useProblems();

const { data: imported } = useQuery(
  ["stacks"],
  () => draft.saved?.selector,
  (id) => api.stacks.report.query({ id }),
);

const valuesKey = computed(() => (draft.stack?.schemaVersion === 2 ? "parameters" : "variables"));
const isUsable = (tab: Tab): boolean => draft.stack !== undefined || !FORM_TABS.includes(tab);
const labelOf = (tab: Tab): MessageKey => `tabs.${tab === "values" ? valuesKey.value : tab}`;

const tabs = computed(() =>
  TABS.filter((tab) => tab !== "report" || imported.value?.report).map((value) => ({
    value,
    label: t(labelOf(value)),
    disabled: !isUsable(value),
    level: problems.all.find((problem) => problem.level !== "advice" && homeOf(problem) === value)?.level,
  })),
);

watchEffect(() => {
  if (!isUsable(navigation.place.tab)) navigation.go({ tab: "json" });
  if (navigation.place.tab === "report" && imported.value && !imported.value.report) navigation.go({ tab: "items" });
});
</script>

<template>
  <section v-if="draft.saved" class="column" :aria-label="t('workspace.title')">
    <StackDetails :saved="draft.saved" />
    <StackBanners />
    <TabPanels
      :model-value="navigation.place.tab"
      :label="t('workspace.title')"
      :tabs
      @update:model-value="navigation.go({ tab: $event })"
    >
      <template #items><ItemsTab /></template>
      <template #values
        ><fieldset :disabled="draft.isReadOnly"><ValuesTab :field="valuesKey" /></fieldset
      ></template>
      <template #context
        ><fieldset :disabled="draft.isReadOnly"><ContextTab /></fieldset
      ></template>
      <template #lore><LoreTab /></template>
      <template #model
        ><fieldset :disabled="draft.isReadOnly"><ModelTab /></fieldset
      ></template>
      <template #regex><RulesTab /></template>
      <template #policy
        ><fieldset :disabled="draft.isReadOnly"><PolicyTab /></fieldset
      ></template>
      <template #secrets
        ><fieldset :disabled="draft.isReadOnly"><SecretsTab /></fieldset
      ></template>
      <template #json>
        <div v-if="draft.unreadable" class="empty">
          <h3>{{ t("draft.unreadable") }}</h3>
          <p>{{ draft.unreadable }}</p>
          <code>{{ draft.saved.file }}</code>
        </div>
        <JsonTab v-else />
      </template>
      <template #versions><VersionList :selector="draft.saved.selector" /></template>
      <template #report><ReportText :markdown="imported?.report ?? ''" /></template>
    </TabPanels>
    <ProblemsPanel />
  </section>
</template>
