<script setup lang="ts">
import { PencilLine } from "@lucide/vue";
import { SECTION_SEPARATOR } from "../../shared/facts.ts";
import { api } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import FieldNotes from "../forms/FieldNotes.vue";
import { t } from "../i18n/index.ts";
import type { Entry } from "../lists/entries.ts";
import { useTrial } from "../preview/trial.ts";
import { useNotices } from "../shell/notices.ts";
import { asLiteral, isPiSection, type ItemFile, syntaxOf } from "./item.ts";

const props = defineProps<{ entry: Entry<ItemFile> }>();
const draft = useDraft();
const trial = useTrial();
const notices = useNotices();

/** Compiles the section alone, so that no rule has touched it. The other sections say which ones are spoken for. */
async function liveText(section: ItemFile): Promise<string> {
  const items = draft.stack?.items
    .filter(isPiSection)
    .map((item, index) => ({ ...item, id: `section-${index}`, role: "system", enabled: item === section }));
  const text = JSON.stringify({ id: "section", tools: draft.stack?.tools, skills: draft.stack?.skills, items });
  const { systemPieces } = await api.preview.query({ text, sessionId: trial.sessionId });
  return systemPieces.flatMap((piece) => (piece.itemId ? [piece.text] : [])).join(SECTION_SEPARATOR);
}

async function convert(): Promise<void> {
  const section = props.entry.value;
  const content = asLiteral(await liveText(section), syntaxOf(draft.stack));
  const index = draft.stack?.items.indexOf(section) ?? -1;
  const { slot, options, ...item } = section;
  if (index >= 0) draft.set(["items", index], { ...item, kind: "block", content });
}
</script>

<template>
  <div>
    <button type="button" class="button" :disabled="!trial.sessionId" @click="notices.attempt(convert)">
      <PencilLine />{{ t("items.toBlock") }}
    </button>
    <FieldNotes :hint="t(trial.sessionId ? 'items.toBlockHint' : 'items.toBlockNeedsPi')" />
  </div>
</template>
