import { defineStore } from "pinia";
import { reactive, watch } from "vue";
import { api } from "../connection/api.ts";
import { type Session, useSessions } from "../library/sessions.ts";
import { useRequests } from "./store.ts";

/** Arms captures, and notices when an arming ends without one: its Pi quit, reloaded or was told to cancel. */
export const useArmings = defineStore("armings", () => {
  const sessions = useSessions();
  const requests = useRequests();
  /** For each armed Pi, the time of its last capture before that. */
  const armedSince = new Map<string, number>();
  const dropped = reactive(new Set<string>());

  async function toggle({ id, armed }: Session): Promise<void> {
    if (armed) armedSince.delete(id);
    else requests.release();
    await api.sessions.armPayload.mutate({ sessionId: id, armed: !armed });
  }

  const isArmed = (id: string): boolean => sessions.all.some((session) => session.id === id && session.armed);

  async function checkEnded(id: string, since: number): Promise<void> {
    const logged = await api.requests.list.query({ sessionId: id }).catch(() => []);
    const wasCaptured = logged.some(
      ({ at, hasPayload, payloadDropped }) => (hasPayload || payloadDropped) && at > since,
    );
    if (!wasCaptured && !isArmed(id)) dropped.add(id);
  }

  watch(
    () => sessions.all,
    (all, earlier = []) => {
      for (const [id, since] of armedSince) {
        if (isArmed(id)) continue;
        armedSince.delete(id);
        void checkEnded(id, since);
      }
      for (const { id, armed } of all) {
        if (!armed || earlier.some((session) => session.id === id && session.armed)) continue;
        armedSince.set(id, requests.all.find(({ sessionId, hasPayload }) => sessionId === id && hasPayload)?.at ?? 0);
        dropped.delete(id);
      }
    },
    { immediate: true },
  );

  return { dropped, toggle };
});
