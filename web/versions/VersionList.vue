<script setup lang="ts">
import { History } from "@lucide/vue";
import { computed, ref } from "vue";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import { formatDateTime, t } from "../i18n/index.ts";
import { useLibrary } from "../library/store.ts";
import { useNotices } from "../shell/notices.ts";
import FileDiffs from "../ui/FileDiffs.vue";
import { moveFocus } from "../ui/focus.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import NoteBanner from "../ui/NoteBanner.vue";

/** The open stack, or with none open a deleted one. */
const { selector } = defineProps<{ selector: string }>();
const draft = useDraft();
const library = useLibrary();
const notices = useNotices();
const picked = ref<string>();
const isAsking = ref(false);
const isRestoring = ref(false);

const { data: versions, error } = useQuery(
  ["stacks"],
  () => selector,
  (id) => api.stacks.revisions.query({ id }),
);
/** A version's revision goes on past its file's, if it has parents or text files. */
const onDisk = computed(() => {
  const { revision: ofFile } = (!draft.isDeleted && draft.saved) || {};
  return versions.value?.find((it) => ofFile && it.revision.startsWith(ofFile))?.revision;
});
/** Until the user picks one, the newest that there is a point in restoring. */
const revision = computed(() => {
  const known = versions.value?.map((version) => version.revision) ?? [];
  return known.find((it) => it === picked.value) ?? known.find((it) => it !== onDisk.value) ?? known[0];
});
const { data: version } = useQuery(
  [],
  () => revision.value,
  async (wanted) => ({ revision: wanted, ...(await api.stacks.revision.query({ id: selector, revision: wanted })) }),
);

const { data: present } = useQuery(
  [],
  () => onDisk.value,
  (wanted) => api.stacks.revision.query({ id: selector, revision: wanted }),
);
const files = computed(() => [
  { before: draft.settled.text, after: version.value?.text },
  ...Object.entries(version.value?.files ?? {}).map(([path, after]) => ({
    path,
    before: draft.source.files[path] ?? present.value?.files?.[path],
    after,
  })),
]);

async function restore(): Promise<void> {
  // It stays the picked one, so that a second click does not restore what this one replaces.
  picked.value = version.value?.revision;
  isRestoring.value = true;
  try {
    const wasOpen = draft.saved !== undefined;
    await library.open(await api.stacks.restore.mutate({ id: selector, revision: picked.value }));
    if (wasOpen) draft.revert();
    notices.tell(t("versions.restored"));
    moveFocus("[data-focus=version][aria-current=true]", "[data-focus=stack]");
  } finally {
    isRestoring.value = false;
  }
}

function onRestore(): void {
  if (draft.isDirty) isAsking.value = true;
  else void notices.attempt(restore);
}
</script>

<template>
  <NoteBanner v-if="error" level="warning" :text="error" />
  <div v-else class="versions grow">
    <ol class="scroll" :aria-label="t('tabs.versions')">
      <li v-for="it in versions" :key="it.revision">
        <button
          type="button"
          class="pick"
          data-focus="version"
          :aria-current="it.revision === revision"
          @click="picked = it.revision"
        >
          <span class="number">{{ formatDateTime(it.savedAt) }}</span>
          <span class="row">
            <code class="muted grow">{{
              it.revision.slice(0, 8) + it.revision.slice(16, 20).replace(/^./, "…$&")
            }}</code>
            <span v-if="it.revision === onDisk" class="tag" data-tone="good">{{ t("versions.onDisk") }}</span>
          </span>
        </button>
      </li>
    </ol>
    <div v-if="version" class="column">
      <div class="bar">
        <p class="grow muted small">{{ t(draft.saved ? "versions.hint" : "versions.deletedHint") }}</p>
        <button
          type="button"
          class="button"
          :class="{ primary: !draft.saved }"
          :disabled="isRestoring || version.revision === onDisk"
          @click="onRestore"
        >
          <History />{{ t("versions.restore") }}
        </button>
      </div>
      <FileDiffs
        :files
        :before-label="t(draft.saved ? 'versions.now' : 'library.deleted')"
        :after-label="t('versions.picked')"
      />
    </div>
  </div>
  <ModalDialog
    v-if="isAsking"
    :title="t('versions.dropTitle')"
    :description="t('versions.dropWhy')"
    :submit="restore"
    @close="isAsking = false"
  >
    <template #actions>
      <button class="button primary danger">{{ t("versions.drop") }}</button>
    </template>
  </ModalDialog>
</template>

<style scoped>
.versions {
  display: grid;
  grid-template: minmax(0, 1fr) / 186px minmax(0, 1fr);
  min-height: 0;
}

ol {
  padding: 5px 0;
  border-right: 1px solid var(--line);
}

.bar {
  padding-left: 12px;
}
</style>
