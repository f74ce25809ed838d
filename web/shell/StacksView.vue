<script setup lang="ts">
import { SplitterGroup, SplitterPanel } from "reka-ui";
import { useDraft } from "../draft/store.ts";
import LibraryPane from "../library/LibraryPane.vue";
import { useLibrary } from "../library/store.ts";
import WelcomeScreen from "../library/WelcomeScreen.vue";
import PreviewPane from "../preview/PreviewPane.vue";
import ResizeHandle from "../ui/ResizeHandle.vue";
import DeletedStack from "../versions/DeletedStack.vue";
import WorkspacePane from "../workspace/WorkspacePane.vue";

const draft = useDraft();
const library = useLibrary();
</script>

<template>
  <SplitterGroup direction="horizontal" auto-save-id="library">
    <SplitterPanel :default-size="16" :min-size="12" :max-size="35"><LibraryPane /></SplitterPanel>
    <ResizeHandle />
    <SplitterPanel>
      <SplitterGroup v-if="draft.saved" direction="horizontal" auto-save-id="preview">
        <SplitterPanel :min-size="35"><WorkspacePane :key="draft.saved.file" /></SplitterPanel>
        <ResizeHandle />
        <SplitterPanel :default-size="38" :min-size="25"><PreviewPane /></SplitterPanel>
      </SplitterGroup>
      <DeletedStack v-else-if="library.inspected" :key="library.inspected" :selector="library.inspected" />
      <WelcomeScreen v-else-if="library.isEmpty" />
    </SplitterPanel>
  </SplitterGroup>
</template>
