import { defineStore } from "pinia";
import { reactive, ref, watch } from "vue";
import { api, refusalOf } from "./api.ts";
import { type Change, followChanges, type Topic, TOPICS } from "./changes.ts";
import { shareToken, token, trackToken } from "./token.ts";

const RECHECK_MS = 200;
const RETRY_MS = 1500;

export const useConnection = defineStore("connection", () => {
  const status = ref<"connecting" | "live" | "lost" | "expired">("connecting");
  const project = ref("");
  /** Each count goes up when its subject should be read again. */
  const changes = reactive<Record<Topic, number>>({ stacks: 0, sessions: 0, modules: 0, requests: 0 });

  function onChange(change: Change): void {
    for (const topic of change === "ready" ? TOPICS : [change]) changes[topic]++;
  }

  async function connect(signal: AbortSignal): Promise<void> {
    try {
      project.value = (await api.daemon.status.query()).project;
    } catch (error) {
      if (!signal.aborted) status.value = refusalOf(error)?.code === "UNAUTHORIZED" ? "expired" : "lost";
      return;
    }
    if (signal.aborted) return;
    status.value = "live";
    shareToken();
    await followChanges(onChange, signal);
  }

  /** Runs for as long as one token is in use. A token that was refused is not tried again. */
  async function stayConnected(signal: AbortSignal): Promise<void> {
    do {
      await connect(signal);
      await new Promise((resolve) => setTimeout(resolve, status.value === "live" ? RECHECK_MS : RETRY_MS));
    } while (!signal.aborted && status.value !== "expired");
  }

  trackToken(() => status.value === "live");
  watch(
    token,
    (_token, _former, onCleanup) => {
      const attempt = new AbortController();
      onCleanup(() => attempt.abort());
      void stayConnected(attempt.signal);
    },
    { immediate: true },
  );

  return { status, project, changes };
});
