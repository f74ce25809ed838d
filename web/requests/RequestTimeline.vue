<script setup lang="ts">
import { Crosshair, X } from "@lucide/vue";
import { computed } from "vue";
import SelectField from "../forms/SelectField.vue";
import { t } from "../i18n/index.ts";
import { type Session, useSessions } from "../library/sessions.ts";
import { useNotices } from "../shell/notices.ts";
import IconButton from "../ui/IconButton.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import { useArmings } from "./armings.ts";
import ConversationBill from "./ConversationBill.vue";
import RequestRow from "./RequestRow.vue";
import { useRequests } from "./store.ts";

const requests = useRequests();
const armings = useArmings();
const sessions = useSessions();
const notices = useNotices();

const senders = computed(() => {
  const ids = [...sessions.all.map(({ id }) => id), ...requests.all.map(({ sessionId }) => sessionId)];
  return { "": t("requests.allPis"), ...Object.fromEntries(ids.map((id) => [id, sessions.nameOf(id)])) };
});

function toggleArmed(session: Session): Promise<void> {
  return notices.attempt(() => armings.toggle(session));
}
</script>

<template>
  <nav class="column sunken" :aria-label="t('toolbar.requests')">
    <ul v-if="sessions.all.length" class="sessions" :aria-label="t('sessions.title')">
      <li v-for="session in sessions.all" :key="session.id" class="row">
        <span class="grow clip">
          <strong>{{ sessions.nameOf(session.id) }}</strong>
          <span class="muted">{{ ` · ${session.activeStack ?? t("sessions.noStack")}` }}</span>
        </span>
        <button
          type="button"
          class="button"
          :aria-pressed="session.armed"
          :title="t(session.armed ? 'requests.armedHint' : 'requests.armHint')"
          @click="toggleArmed(session)"
        >
          <Crosshair />{{ t(session.armed ? "requests.armed" : "requests.arm") }}
        </button>
      </li>
    </ul>
    <p v-else class="sessions muted">{{ t("sessions.none") }}</p>
    <NoteBanner
      v-for="id in armings.dropped"
      :key="id"
      level="warning"
      :text="t('requests.armingDropped', { name: sessions.nameOf(id) })"
    >
      <IconButton :icon="X" :label="t('common.dismiss')" @click="armings.dropped.delete(id)" />
    </NoteBanner>
    <NoteBanner v-if="requests.isGone" level="warning" :text="t('requests.gone')">
      <IconButton :icon="X" :label="t('common.dismiss')" @click="requests.release" />
    </NoteBanner>
    <div class="bar">
      <h2 class="caption">{{ t("requests.timeline") }}</h2>
      <SelectField v-model="requests.sessionId" :label="t('requests.sender')" :options="senders" unlabelled />
    </div>
    <NoteBanner v-if="requests.error" level="error" :text="requests.error" />
    <ol class="scroll" :aria-label="t('requests.timeline')">
      <li v-for="request in requests.timeline" :key="request.id">
        <RequestRow :request :aria-current="request === requests.selected" @click="requests.pick(request.id)" />
      </li>
    </ol>
    <ConversationBill v-if="requests.selected" :session-id="requests.selected.sessionId" />
  </nav>
</template>

<style scoped>
.sessions {
  display: grid;
  flex: none;
  gap: 6px;
  max-height: 30%;
  padding: 6px 8px 6px 12px;
  overflow: auto;
  border-bottom: 1px solid var(--line);
}

.bar {
  justify-content: space-between;
  gap: 12px;
  padding-left: 12px;
}

ol {
  padding: 5px 0;
}
</style>
