<script setup lang="ts">
import { Plus } from "@lucide/vue";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { type Entry, type RowLook, useEntries } from "../lists/entries.ts";
import ListEditor from "../lists/ListEditor.vue";
import { useProblems } from "../preview/problems.ts";
import { usePreview } from "../preview/store.ts";
import { NEW_RULE, type RuleFile } from "./rule.ts";
import RuleForm from "./RuleForm.vue";

const draft = useDraft();
const preview = usePreview();
const problems = useProblems();
const list = useEntries<RuleFile>("rule", ["regex", "rules"], () => draft.stack?.regex?.rules ?? []);

function look({ key, value }: Entry<RuleFile>): RowLook {
  const when = value.effect === "finalize" ? "finalize" : value.stage === "compiled" ? "compiled" : "history";
  return {
    label: value.name || key,
    tag: t(`rules.${when}Tag`),
    tone: { history: "history", compiled: "system", finalize: "custom" }[when],
    count: preview.request?.ruleCounts.find(({ ruleId }) => ruleId === key)?.matches,
    level: problems.ruleLevels.get(key),
  };
}
</script>

<template>
  <ListEditor :list :look :label="t('rules.title')" :empty="t('rules.empty')" :searchable="(rule) => rule.pattern">
    <template #add>
      <button type="button" class="button" data-focus="add" @click="list.add(NEW_RULE)">
        <Plus />{{ t("common.add") }}
      </button>
    </template>
    <template #default="{ entry }"><RuleForm :list :entry /></template>
  </ListEditor>
</template>
