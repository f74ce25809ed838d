<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { LIMITS } from "../../shared/limits.ts";
import type { FiredEntry } from "../../shared/lore.ts";
import type { LoggedRequest } from "../../shared/requests.ts";
import { formatDateTime, t } from "../i18n/index.ts";
import { useSessions } from "../library/sessions.ts";
import { useLibrary } from "../library/store.ts";
import FiredEntries from "../lore/FiredEntries.vue";
import { useLore } from "../lore/store.ts";
import TokenBar from "../preview/TokenBar.vue";
import { type Place, useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import DiffView from "../ui/DiffView.vue";
import NoteBanner from "../ui/NoteBanner.vue";
import TabPanels from "../ui/TabPanels.vue";
import CacheSummary from "./CacheSummary.vue";
import PayloadView from "./PayloadView.vue";
import { useRequests } from "./store.ts";

const { request } = defineProps<{ request: LoggedRequest }>();
const requests = useRequests();
const sessions = useSessions();
const library = useLibrary();
const navigation = useNavigation();
const lore = useLore();
const notices = useNotices();

const tab = ref<"change" | "payload">("change");
const tabs = computed(() =>
  (["change", "payload"] as const).map((value) => ({ value, label: t(`requests.${value}`) })),
);
const facts = computed(() =>
  [
    sessions.nameOf(request.sessionId),
    request.stack ? `${request.stack.selector} @ ${request.stack.revision.slice(0, 8)}` : t("sessions.noStack"),
    request.model,
  ].filter(Boolean),
);
const matchedRules = computed(() => request.ruleCounts.filter(({ matches }) => matches));

// A payload was asked for, so it is what the user came to see.
watch(
  () => (request.hasPayload || request.payloadDropped) && request.id,
  (captured) => (tab.value = captured ? "payload" : "change"),
  { immediate: true },
);

async function edit(place: Place): Promise<void> {
  const stack = library.stacks.find(({ selector }) => selector === request.stack?.selector);
  if (!stack) return notices.fail(t("requests.stackGone"));
  await library.open(stack);
  navigation.go(place);
  navigation.view = "stacks";
}

async function editEntry(entry: FiredEntry): Promise<void> {
  await edit({ tab: "lore" });
  lore.show(entry);
}
</script>

<template>
  <section class="column" :aria-label="t('requests.detail')">
    <div class="bar">
      <h2 class="number">{{ t(`kind.${request.kind}`) }} · {{ formatDateTime(request.at) }}</h2>
      <p class="grow clip muted" :title="facts.join('\n')">{{ facts.join(" · ") }}</p>
    </div>
    <div class="form">
      <NoteBanner v-if="request.error" level="error" :text="t('requests.failure', { error: request.error })" />
      <CacheSummary :request :names="requests.itemNames" @edit="edit" />
      <div>
        <TokenBar
          :tokens="request.tokens"
          :names="requests.itemNames"
          with-legend
          @pick="edit({ tab: 'items', item: $event })"
        />
      </div>
      <p v-if="matchedRules.length" class="row rules small">
        <button
          v-for="{ ruleId, matches } in matchedRules"
          :key="ruleId"
          type="button"
          class="tag"
          data-tone="custom"
          @click="edit({ tab: 'regex', rule: ruleId })"
        >
          {{ t("preview.rule", { rule: ruleId }) }} · {{ t("bench.matches", { count: matches }) }}
        </button>
      </p>
    </div>
    <FiredEntries v-if="request.lore" :report="request.lore" @pick="editEntry" />
    <TabPanels v-model="tab" :label="t('requests.detail')" :tabs>
      <template #change>
        <DiffView
          v-if="requests.detail?.change"
          :before="requests.detail.change.before"
          :after="requests.detail.change.after"
          :before-label="t('requests.previous')"
          :after-label="t('requests.this')"
          :first-change="request.cache?.break && t('requests.breakPoint')"
        />
        <p v-else-if="requests.detail" class="empty">
          {{ t(request.cache ? "requests.tooLarge" : "requests.noPrevious") }}
        </p>
      </template>
      <template #payload>
        <PayloadView
          v-if="requests.detail?.payload"
          :key="request.id"
          :text="requests.detail.payload"
          :at="request.at"
        />
        <p v-else-if="!request.hasPayload" class="empty">
          {{
            t(request.payloadDropped ? "requests.payloadDropped" : "requests.noPayload", {
              count: LIMITS.capturedPayloads,
            })
          }}
        </p>
      </template>
    </TabPanels>
  </section>
</template>

<style scoped>
.bar {
  gap: 12px;
  padding-left: 14px;
}

.form {
  padding-bottom: 4px;
}

.rules {
  flex-wrap: wrap;
}
</style>
