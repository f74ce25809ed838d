import { computed, type ComputedRef, type Ref } from "vue";
import { type Fields, merge } from "../../shared/merge.ts";
import type { Heritage } from "../../shared/origins.ts";
import type { StackFile } from "../../shared/stack-schema.ts";
import { api } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { inheritedFields } from "./overrides.ts";

interface Inheritance {
  /** Absent if the draft extends nothing, or its parents do not load. */
  heritage: ComputedRef<Heritage | undefined>;
  inherited: ComputedRef<Fields | undefined>;
  /** The draft on top of its parents. */
  merged: ComputedRef<StackFile | undefined>;
}

export function useHeritage(selector: () => string | undefined, own: Ref<StackFile | undefined>): Inheritance {
  // A text, so that other edits of the draft ask nothing.
  const subject = computed(() =>
    own.value?.extends?.length ? JSON.stringify({ id: selector(), parents: [own.value.extends].flat() }) : undefined,
  );
  const { data } = useQuery(
    ["stacks"],
    () => subject.value,
    async (asked) => ({
      asked,
      ...(await api.parts.heritage.query(JSON.parse(asked) as { id: string; parents: string[] })),
    }),
  );
  const heritage = computed(() => (data.value?.asked === subject.value ? data.value?.heritage : undefined));
  const inherited = computed(() => heritage.value && inheritedFields(heritage.value));
  const merged = computed(() => {
    if (!own.value || (own.value.items && !inherited.value)) return own.value;
    return merge(inherited.value ?? { items: [] }, own.value, []) as StackFile;
  });
  return { heritage, inherited, merged };
}
