<script setup lang="ts">
import { Check, ChevronDown, Play } from "@lucide/vue";
import { DropdownMenuItem, DropdownMenuSeparator } from "reka-ui";
import { computed } from "vue";
import { NO_STACK } from "../../shared/selector.ts";
import { api } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { useNotices } from "../shell/notices.ts";
import MenuButton from "../ui/MenuButton.vue";
import { useSessions } from "./sessions.ts";

const draft = useDraft();
const sessions = useSessions();
const notices = useNotices();
const selector = computed(() => draft.saved?.selector ?? NO_STACK);

/** Without a session, for all. */
function activate(id: string, sessionId?: string): Promise<void> {
  const switchOver = async (): Promise<void> => {
    const outcomes = await api.sessions.activate.mutate({ id, sessionId, all: !sessionId });
    const failures = outcomes.flatMap((pi) => ("error" in pi ? [`${sessions.nameOf(pi.id)}: ${pi.error}`] : []));
    if (failures.length) throw new Error(failures.join("\n"));
  };
  return notices.attempt(switchOver, t(id === NO_STACK ? "activate.stopped" : "activate.done"));
}
</script>

<template>
  <MenuButton>
    <template #button>
      <button type="button" class="button"><Play />{{ t("activate.title") }}<ChevronDown class="muted" /></button>
    </template>
    <DropdownMenuItem v-if="!sessions.all.length" disabled>{{ t("sessions.none") }}</DropdownMenuItem>
    <template v-else>
      <DropdownMenuItem v-if="draft.isDirty" disabled>{{ t("activate.savedOnly") }}</DropdownMenuItem>
      <DropdownMenuItem
        v-for="{ id, activeSelector, activeStack } in sessions.all"
        :key="id"
        @select="activate(selector, id)"
      >
        <span class="grow clip">{{ sessions.nameOf(id) }}</span>
        <span class="stack muted small clip">{{ activeStack ?? t("sessions.noStack") }}</span>
        <Check v-if="activeSelector === selector" />
      </DropdownMenuItem>
      <DropdownMenuSeparator />
      <DropdownMenuItem @select="activate(selector)">{{ t("activate.all") }}</DropdownMenuItem>
      <DropdownMenuItem v-for="{ id } in sessions.running(selector)" :key="id" @select="activate(NO_STACK, id)">
        <span class="clip">{{ t("activate.off", { name: sessions.nameOf(id) }) }}</span>
      </DropdownMenuItem>
    </template>
  </MenuButton>
</template>

<style scoped>
.stack {
  max-width: 150px;
}
</style>
