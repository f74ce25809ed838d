<script setup lang="ts">
import { api } from "../connection/api.ts";
import type { Shelved } from "../draft/shelf.ts";
import { useDraft } from "../draft/store.ts";
import { formatDateTime, t } from "../i18n/index.ts";
import { useCatalog } from "../library/catalog.ts";
import StackLink from "../library/StackLink.vue";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import NoteBanner from "../ui/NoteBanner.vue";

const draft = useDraft();
const catalog = useCatalog();
const navigation = useNavigation();
const notices = useNotices();

function offer({ isOrphan, at }: Shelved): string {
  return t(isOrphan ? "otherDraft.ofDeleted" : "otherDraft.ofTab", { time: formatDateTime(at) });
}

const reloadModules = (): Promise<void> => notices.attempt(() => api.modules.reload.mutate());
</script>

<template>
  <NoteBanner v-if="draft.isDeleted" level="warning" :text="t('draft.deleted')">
    <button type="button" class="button" @click="draft.close">{{ t("common.close") }}</button>
  </NoteBanner>
  <NoteBanner v-else-if="draft.isStale" level="warning" :text="t('draft.stale')">
    <button type="button" class="button" @click="navigation.dialog = { name: 'conflict' }">
      {{ t("draft.compare") }}
    </button>
  </NoteBanner>
  <NoteBanner v-if="draft.isReadOnly" level="advice" :text="t('inherit.readOnly')">
    <button type="button" class="button" @click="navigation.dialog = { name: 'new', parent: draft.saved }">
      {{ t("inherit.extend") }}
    </button>
  </NoteBanner>
  <NoteBanner v-if="draft.heritage" class="small" level="advice" :text="t('inherit.merged')">
    <StackLink v-for="{ selector } in draft.heritage.parents" :key="selector" :selector />
  </NoteBanner>
  <NoteBanner v-if="draft.isSaveLate" level="warning" :text="t('draft.late')" />
  <NoteBanner v-for="other in draft.others" :key="other.key" level="advice" :text="offer(other)">
    <button type="button" class="button" @click="navigation.dialog = { name: 'other-draft', draft: other }">
      {{ t("otherDraft.review") }}
    </button>
  </NoteBanner>
  <NoteBanner v-if="draft.isAtRisk" level="warning" :text="t('draft.notKept')" />
  <NoteBanner v-if="catalog.isStale" level="advice" :text="t('workspace.modulesChanged')">
    <button type="button" class="button" @click="reloadModules">{{ t("workspace.reloadModules") }}</button>
  </NoteBanner>
</template>
