import { defineStore } from "pinia";
import { computed } from "vue";
import { api, type Outputs } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";

export type Session = Outputs["sessions"]["list"][number];

/** The Pis that are attached to the daemon. */
export const useSessions = defineStore("sessions", () => {
  const { data } = useLive(["sessions"], () => api.sessions.list.query());
  const all = computed(() => data.value ?? []);

  /** Also for a Pi that has left. Session ids start with the time, so the end tells them apart. */
  function nameOf(id: string): string {
    return all.value.find((session) => session.id === id)?.name || `Pi ${id.slice(-8)}`;
  }

  function running(selector: string): Session[] {
    return all.value.filter(({ activeSelector }) => activeSelector === selector);
  }

  return { all, nameOf, running };
});
