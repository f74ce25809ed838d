<script setup lang="ts">
import { Download } from "@lucide/vue";
import { computed } from "vue";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import ModalDialog from "../ui/ModalDialog.vue";
import { useConnection } from "./connection.ts";

const connection = useConnection();
const draft = useDraft();
const { port } = location;
const cause = computed(() => (connection.status === "expired" ? "expired" : "lost"));
</script>

<template>
  <ModalDialog :title="t(`offline.${cause}`)" :description="t(`offline.${cause}Why`)" required>
    <p>{{ t("offline.remedy") }}</p>
    <dl class="card sunken">
      <dt class="muted">{{ t("offline.inPi") }}</dt>
      <dd><code>/preset ui</code></dd>
      <dt class="muted">{{ t("offline.inTerminal") }}</dt>
      <dd><code>pi-forge ui</code></dd>
    </dl>
    <p class="muted">{{ t("offline.otherPort", { port }) }}</p>
    <p>{{ t(draft.isAtRisk ? "draft.notKept" : "offline.draftKept") }}</p>
    <template v-if="draft.isDirty" #actions>
      <button type="button" class="button" @click="draft.download('draft')">
        <Download />{{ t("offline.download") }}
      </button>
    </template>
  </ModalDialog>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: auto 1fr;
  gap: 6px 20px;
  padding: 10px 12px;
}
</style>
