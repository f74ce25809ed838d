import { defineStore } from "pinia";
import { computed, ref } from "vue";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import type { Preview } from "../../shared/preview.ts";
import { api, type Inputs, refusalOf } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import type { Draft } from "../draft/draft.ts";
import { useDraft } from "../draft/store.ts";
import { namesOf } from "../items/item.ts";
import { useNavigation } from "../shell/navigation.ts";
import { failureText } from "../workspace/places.ts";
import { useTrial } from "./trial.ts";

const EMPTY_STACK = JSON.stringify({ id: "empty", items: [] });

interface Subject {
  file: string;
  draft: Draft;
  input: Inputs["preview"];
}

interface Compiled extends Subject {
  /** After a failure, that of the last draft that compiled. */
  request?: Preview;
  diagnostics: Diagnostic[];
  failure?: string;
}

/** The draft, compiled by the daemon at each pause in typing. */
export const usePreview = defineStore("preview", () => {
  const draft = useDraft();
  const trial = useTrial();
  const navigation = useNavigation();
  const showsDiff = ref(false);
  const isFullScreen = ref(false);

  function subject(): Subject | undefined {
    if (!draft.saved || navigation.view !== "stacks") return undefined;
    return { file: draft.saved.file, draft: draft.settled, input: { ...trial.input, ...draft.source } };
  }

  async function compile(wanted: Subject): Promise<Compiled> {
    // A file that cannot be read gives an empty draft, but being empty is not its fault.
    if (draft.unreadable && !wanted.draft.text) return { ...wanted, diagnostics: [], failure: draft.unreadable };
    try {
      const request = await api.preview.query(wanted.input);
      return { ...wanted, request, diagnostics: request.diagnostics };
    } catch (error) {
      const request = data.value?.file === wanted.file ? data.value.request : undefined;
      return {
        ...wanted,
        request,
        diagnostics: refusalOf(error)?.diagnostics ?? [],
        failure: failureText(error, wanted.draft.stack),
      };
    }
  }

  const { data, pending } = useQuery(["stacks", "sessions", "requests", "modules"], subject, compile);
  const compiled = computed(() => (data.value?.file === draft.saved?.file ? data.value : undefined));
  const request = computed(() => compiled.value?.request);
  // With no draft that compiled yet, an empty stack still shows what there is to choose from.
  const bare = useQuery(
    ["sessions", "requests"],
    () => (compiled.value && !request.value ? { sessionId: trial.sessionId } : undefined),
    (input) => api.preview.query({ ...input, text: EMPTY_STACK }),
  );
  /** The tools and skills of the Pi that is previewed, or samples. */
  const available = computed(() => {
    const source = request.value ?? bare.data.value;
    return source && { ...source.available, sample: source.sample };
  });
  const itemTokens = computed(() => {
    const uses = request.value?.tokens.uses.filter(({ kind }) => kind === "item");
    return new Map(uses?.map(({ id, tokens }) => [id, tokens]));
  });
  const itemNames = computed(() => namesOf(draft.heritage ? draft.stack?.items : draft.settled.stack?.items));
  /** The item whose form is on the screen. */
  const selectedItem = computed(() =>
    navigation.place.tab === "items" ? (navigation.place.item ?? draft.stack?.items[0]?.id) : undefined,
  );

  return { compiled, request, available, itemTokens, itemNames, selectedItem, pending, showsDiff, isFullScreen };
});
