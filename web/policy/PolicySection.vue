<script setup lang="ts">
import { Ban, Check, Minus, Plus } from "@lucide/vue";
import { computed } from "vue";
import { withKeyRenamed } from "../../shared/jsonc-edit.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import { useProblems } from "../preview/problems.ts";
import IconButton from "../ui/IconButton.vue";
import { matches } from "../ui/search.ts";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import type { Explained } from "./explain.ts";

type List = "allow" | "deny";

const { resource, known, search } = defineProps<{ resource: "tools" | "skills"; known: Explained[]; search: string }>();
const draft = useDraft();
const problems = useProblems();

const policy = computed(() => draft.stack?.[resource]);
/** The list that has patterns, else the one that is there at all. Both only in a stack that does not load. */
const lists = computed(() => {
  const present = (["allow", "deny"] as const).filter((list) => policy.value?.[list]);
  const filled = present.filter((list) => policy.value?.[list]?.length);
  return filled.length ? filled : present.slice(0, 1);
});
const mode = computed({ get: (): List | "all" => lists.value[0] ?? "all", set: changeMode });
const patterns = computed(() => (mode.value === "all" ? [] : (policy.value?.[mode.value] ?? [])));
const shown = computed(() => known.filter(({ name, description }) => matches(search, name, description)));

/** The patterns move to the other list. */
function changeMode(next: List | "all"): void {
  const { allow, deny, ...rest } = policy.value ?? {};
  if (next === "all") draft.set([resource], Object.keys(rest).length ? rest : undefined, {});
  else if (mode.value === "all") draft.set([resource, next], []);
  else draft.set([resource], withKeyRenamed(policy.value ?? {}, mode.value, next));
}

function toggle(name: string): void {
  const others = patterns.value.filter((pattern) => pattern !== name);
  draft.set([resource, mode.value], patterns.value.includes(name) ? others : [...others, name]);
}
</script>

<template>
  <section class="form" :aria-label="t(`policy.${resource}`)">
    <div class="row">
      <h3>{{ t(`policy.${resource}`) }}</h3>
      <span class="grow clip muted">
        {{
          known.length
            ? t("policy.granted", { granted: known.filter((it) => it.granted).length, total: known.length })
            : ""
        }}
      </span>
      <SegmentedSwitch
        v-model="mode"
        :label="t('policy.mode')"
        :options="{ all: t('policy.all'), allow: t('policy.allow'), deny: t('policy.deny') }"
      />
    </div>
    <FieldNotes :problems="problems.all.filter(({ path }) => path === resource)" />
    <ChipsField
      v-for="list in lists"
      :key="list"
      :model-value="policy?.[list]"
      :label="t(`policy.${list}List`)"
      :hint="t(policy?.[list]?.length ? 'policy.patternHint' : 'policy.emptyHint')"
      :problems="problems.under(`${resource}.${list}`)"
      @update:model-value="draft.set([resource, list], $event ?? [])"
    />
    <ul v-if="shown.length" class="card">
      <li v-for="{ name, description, granted, reason, pattern = '' } in shown" :key="name" class="row">
        <span
          class="row toned"
          role="img"
          :data-tone="granted ? 'good' : 'plain'"
          :aria-label="t(granted ? 'policy.yes' : 'policy.no')"
        >
          <component :is="granted ? Check : Ban" />
        </span>
        <code class="clip name" :class="{ muted: !granted }">{{ name }}</code>
        <span class="grow clip small muted" :title="description">{{ description }}</span>
        <span class="tag" :data-tone="granted ? 'good' : 'plain'">{{ t(`reason.${reason}`, { pattern }) }}</span>
        <IconButton
          v-if="mode !== 'all'"
          :icon="patterns.includes(name) ? Minus : Plus"
          :label="t(patterns.includes(name) ? 'policy.unlist' : 'policy.list', { name })"
          @click="toggle(name)"
        />
      </li>
    </ul>
    <p v-else class="muted">{{ t(known.length ? "common.noMatch" : "policy.noneLoaded") }}</p>
    <slot />
  </section>
</template>

<style scoped>
section + section {
  border-top: 1px solid var(--line);
}

li {
  gap: 8px;
  height: 31px;
  padding: 0 6px 0 10px;
}

li + li {
  border-top: 1px solid var(--line);
}

.name {
  min-width: 96px;
}
</style>
