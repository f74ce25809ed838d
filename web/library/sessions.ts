import { defineStore } from "pinia";
import { computed, reactive, watch } from "vue";
import { api, type Outputs } from "../connection/api.ts";
import { useLive } from "../connection/query.ts";

export type Session = Outputs["sessions"]["list"][number];

/** The Pis that are attached to the daemon. */
export const useSessions = defineStore("sessions", () => {
  const { data } = useLive(["sessions"], () => api.sessions.list.query());
  const all = computed(() => data.value ?? []);

  /** The names of all Pis that this page has heard of, also of those that have left. */
  const names = reactive(new Map<string, string | undefined>());
  const namesakes = computed(() => Map.groupBy(names.values(), (name) => name));

  function remember(id: string, name?: string): void {
    if (!names.has(id) || (name && !all.value.some((session) => session.id === id))) names.set(id, name);
  }

  /** Session ids start with the time, so the end tells them apart. */
  function nameOf(id: string): string {
    const name = names.get(id);
    return name && namesakes.value.get(name)?.length === 1 ? name : `${name || "Pi"} ${id.slice(-8)}`;
  }

  watch(all, () => all.value.forEach(({ id, name }) => names.set(id, name)), { flush: "sync" });

  function running(selector: string): Session[] {
    return all.value.filter(({ activeSelector }) => activeSelector === selector);
  }

  return { all, remember, nameOf, running };
});
