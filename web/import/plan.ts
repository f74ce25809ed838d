import { computed, reactive } from "vue";
import { parseSelector, type Scope } from "../../shared/selector.ts";
import { api, type Inputs, type Outputs } from "../connection/api.ts";
import { useQuery } from "../connection/query.ts";
import { useDraft } from "../draft/store.ts";
import type { Upload } from "./upload.ts";

type Request = Inputs["stacks"]["import"];
export type Outcome = Outputs["stacks"]["import"];

export interface Choices {
  id?: string;
  scope: Scope;
  order?: string;
  char?: string;
  user?: string;
  card?: Upload;
  into?: string;
  extends?: string;
  keepTools?: boolean;
  overwrite?: boolean;
}

interface ImportPlan {
  choices: Choices;
  /** What the file gives with no options: its kind, its natural id and its prompt orders. */
  readonly found?: Outcome;
  /** What it gives with the choices. */
  readonly outcome?: Outcome;
  readonly request: Request;
  readonly error?: string;
  readonly isReady: boolean;
}

/** Such a file makes no stack of its own. */
export function joinsStack(outcome?: Outcome): boolean {
  return outcome !== undefined && ["regex", "lorebook", "rules"].includes(outcome.kind);
}

/** The options of one import, tried out by a dry run whenever they change. */
export function useImportPlan(upload: Upload): ImportPlan {
  const choices = reactive<Choices>({ scope: "project", into: useDraft().saved?.selector });
  const dryRun = (input: Request): Promise<Outcome> => api.stacks.import.mutate({ ...input, dryRun: true });
  const plain = useQuery([], () => upload, dryRun);

  const request = computed((): Request => {
    const { id = plain.data.value?.id ?? "", scope, order, char, user, card, into, keepTools } = choices;
    if (joinsStack(plain.data.value)) return { ...upload, into };
    const { counts } = plain.data.value ?? {};
    // Several agents keep their own ids.
    if (counts)
      return {
        ...upload,
        id: `${scope}:${parseSelector(choices.id?.trim() ?? "").id}`,
        into: counts.rules ? into : undefined,
      };
    return {
      ...upload,
      id: `${scope}:${parseSelector(id.trim()).id}`,
      characterId: order === undefined ? undefined : Number(order),
      set: { ...(char && { char }), ...(user && { user }) },
      card,
      extends: choices.extends,
      keepTools,
    };
  });
  const chosen = useQuery(["stacks"], () => plain.data.value && request.value, dryRun);
  const outcome = computed(() => chosen.data.value ?? plain.data.value);
  const error = computed(() => plain.error.value ?? chosen.error.value);

  const isReady = computed(() => {
    if (!outcome.value || error.value) return false;
    const joins = joinsStack(outcome.value);
    const { lorebook, exists, counts } = outcome.value;
    // Among several agents, one whose id is taken is left out.
    const replaces = lorebook?.replaces || (exists && !joins && (counts?.agents ?? 1) === 1);
    return (!joins || Boolean(choices.into)) && (!replaces || choices.overwrite === true);
  });

  return reactive({ choices, found: plain.data, outcome, request, error, isReady });
}
