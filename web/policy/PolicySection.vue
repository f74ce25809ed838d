<script setup lang="ts">
import { Ban, Check, Minus, Plus } from "@lucide/vue";
import { computed } from "vue";
import { withKeyRenamed } from "../../shared/jsonc-edit.ts";
import type { Policy } from "../../shared/policy.ts";
import { useDraft } from "../draft/store.ts";
import ChipsField from "../forms/ChipsField.vue";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import { useLayers } from "../library/layers.ts";
import { useProblems } from "../preview/problems.ts";
import IconButton from "../ui/IconButton.vue";
import { matches } from "../ui/search.ts";
import SegmentedSwitch from "../ui/SegmentedSwitch.vue";
import type { Explained } from "./explain.ts";

type List = "allow" | "deny";

const { resource, known, search } = defineProps<{ resource: "tools" | "skills"; known: Explained[]; search: string }>();
const draft = useDraft();
const layers = useLayers();
const problems = useProblems();

const policy = computed(() => draft.own?.[resource]);
const inherited = computed(() => draft.inherited?.[resource] as Policy | undefined);
/** The lists that hold besides the file's own. */
const others = computed(() => {
  const ofParents = { ...inherited.value, ...(policy.value?.allow && { allow: undefined }) };
  const sources = [
    { source: t("inherit.parents"), lists: ofParents },
    ...layers
      .over(draft.saved?.selector)
      .map((layer) => ({ source: t("layers.named", { name: layer.name }), lists: layer[resource] })),
  ];
  return sources.flatMap(({ source, lists: given }) =>
    (["allow", "deny"] as const).flatMap((list) =>
      given?.[list]?.length ? t(`inherit.${list}`, { source, patterns: given[list].join(", ") }) : [],
    ),
  );
});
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
  if (next === "all") draft.setOwn([resource], Object.keys(rest).length ? rest : undefined, {});
  // An empty list in place of the parent's would allow everything.
  else if (next === "allow" && inherited.value?.allow)
    draft.setOwn([resource], { ...rest, allow: inherited.value.allow });
  else if (mode.value === "all") draft.setOwn([resource, next], []);
  else draft.setOwn([resource], withKeyRenamed(policy.value ?? {}, mode.value, next));
}

function toggle(name: string): void {
  const others = patterns.value.filter((pattern) => pattern !== name);
  draft.setOwn([resource, mode.value], patterns.value.includes(name) ? others : [...others, name]);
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
        :options="{
          all: t(inherited ? 'inherit.asParents' : 'policy.all'),
          allow: t('policy.allow'),
          deny: t('policy.deny'),
        }"
      />
    </div>
    <FieldNotes :problems="problems.all.filter(({ path }) => path === resource)" />
    <p v-for="text in others" :key="text" class="small muted">{{ text }}</p>
    <ChipsField
      v-for="list in lists"
      :key="list"
      :model-value="policy?.[list]"
      :label="t(`policy.${list}List`)"
      :hint="t(policy?.[list]?.length ? 'policy.patternHint' : 'policy.emptyHint')"
      :problems="problems.under(`${resource}.${list}`)"
      @update:model-value="draft.setOwn([resource, list], $event ?? [])"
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
