<script setup lang="ts">
import { ConfigProvider } from "reka-ui";
import { computed, watchEffect } from "vue";
import { useConnection } from "./connection/connection.ts";
import OfflineDialog from "./connection/OfflineDialog.vue";
import { styleNonce } from "./csp.ts";
import ConflictDialog from "./draft/ConflictDialog.vue";
import ErrorsDialog from "./draft/ErrorsDialog.vue";
import OtherDraftDialog from "./draft/OtherDraftDialog.vue";
import { useDraft } from "./draft/store.ts";
import DropZone from "./import/DropZone.vue";
import ImportDialog from "./import/ImportDialog.vue";
import MoveToFileDialog from "./items/MoveToFileDialog.vue";
import CreateDialog from "./library/CreateDialog.vue";
import DeleteDialog from "./library/DeleteDialog.vue";
import RenameDialog from "./library/RenameDialog.vue";
import RequestsView from "./requests/RequestsView.vue";
import AppToolbar from "./shell/AppToolbar.vue";
import { onShortcut } from "./shell/commands.ts";
import { useNavigation } from "./shell/navigation.ts";
import NoticeToast from "./shell/NoticeToast.vue";
import { usePreferences } from "./shell/preferences.ts";
import StacksView from "./shell/StacksView.vue";
import TryDialog from "./try/TryDialog.vue";

const connection = useConnection();
const navigation = useNavigation();
const draft = useDraft();

const dialog = computed(() => navigation.dialog);
const close = (): void => (navigation.dialog = undefined);

usePreferences();
addEventListener("keydown", onShortcut);
watchEffect(() => {
  document.title = draft.saved ? `${draft.isDirty ? "• " : ""}${draft.saved.id} · pi-forge` : "pi-forge";
});
</script>

<template>
  <ConfigProvider :nonce="styleNonce">
    <div class="column">
      <AppToolbar />
      <main class="column grow">
        <StacksView v-if="navigation.view === 'stacks'" />
        <RequestsView v-else />
      </main>
    </div>
    <OfflineDialog v-if="connection.status === 'lost' || connection.status === 'expired'" />
    <CreateDialog v-else-if="dialog?.name === 'new'" :example="dialog.example" :parent="dialog.parent" @close="close" />
    <CreateDialog v-else-if="dialog?.name === 'fork'" :original="dialog.stack" @close="close" />
    <DeleteDialog v-else-if="dialog?.name === 'delete'" :stack="dialog.stack" @close="close" />
    <RenameDialog v-else-if="dialog?.name === 'rename'" :stack="dialog.stack" @close="close" />
    <TryDialog v-else-if="dialog?.name === 'try'" @close="close" />
    <MoveToFileDialog v-else-if="dialog?.name === 'move-to-file'" :id="dialog.item" @close="close" />
    <ConflictDialog v-else-if="dialog?.name === 'conflict'" @close="close" />
    <ErrorsDialog
      v-else-if="dialog?.name === 'errors'"
      :errors="dialog.errors"
      :replacing="dialog.replacing"
      @close="close"
    />
    <OtherDraftDialog v-else-if="dialog?.name === 'other-draft'" :other="dialog.draft" @close="close" />
    <ImportDialog
      v-else-if="dialog?.name === 'import'"
      :key="dialog.upload.data"
      :upload="dialog.upload"
      :card="dialog.card"
      @close="close"
    />
    <DropZone />
    <NoticeToast />
  </ConfigProvider>
</template>
