import { defineStore } from "pinia";
import { computed } from "vue";
import type { Diagnostic, Level } from "../../shared/diagnostics.ts";
import { useDraft } from "../draft/store.ts";
import { useCatalog } from "../library/catalog.ts";
import { inFormWords } from "../workspace/places.ts";
import { usePreview } from "./store.ts";

export const LEVELS: Level[] = ["error", "warning", "advice"];
/** What is wrong with the file, and that no check of its text can find. */
const FILE_CODES = ["duplicate-stack", "unreadable"];

/** The draft's diagnostics, worst first. */
export const useProblems = defineStore("problems", () => {
  const draft = useDraft();
  const preview = usePreview();
  const catalog = useCatalog();

  /** A diagnostic counts lines and entries in the file that it is about, which may be a parent, a layer or a text. */
  function inView(found: Diagnostic): Diagnostic & { inFile?: Diagnostic } {
    const isOwn = [undefined, "draft.json", draft.saved?.file].includes(found.file);
    if (isOwn && !draft.heritage) return found;
    const { itemId, ruleId } = found;
    const entries: { id: string }[] = (itemId ? draft.stack?.items : draft.stack?.regex?.rules) ?? [];
    const index = entries.findIndex(({ id }) => id === (itemId ?? ruleId));
    const path = (itemId ?? ruleId) ? found.path?.replace(/\[\d+\]/, index < 0 ? "[]" : `[${index}]`) : found.path;
    return isOwn ? { ...found, path } : { ...found, path, line: undefined, column: undefined, inFile: found };
  }

  const all = computed(() =>
    [
      ...(draft.saved?.diagnostics.filter(({ code }) => FILE_CODES.includes(code)) ?? []),
      ...(preview.compiled?.diagnostics.map(inView).map((found) => (draft.stack ? inFormWords(found) : found)) ?? []),
      // A module's lines and paths are no places in the stack.
      ...catalog.moduleDiagnostics.map(({ level, code, message, file }): Diagnostic => ({
        level,
        code,
        message,
        file,
      })),
    ].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)),
  );

  /** The diagnostics' offsets fit the text as it is now. */
  const isCurrent = computed(() => preview.compiled?.draft === draft.current);

  function worstBy(key: "itemId" | "ruleId"): Map<string | undefined, Level> {
    return new Map(all.value.toReversed().map((problem) => [problem[key], problem.level]));
  }

  /** Those at a path such as `items[2].options`, or inside it. */
  function under(path: string): ReturnType<typeof inView>[] {
    return all.value.filter(({ path: at }) => at?.startsWith(path) && ".[".includes(at.charAt(path.length)));
  }

  return {
    all,
    isCurrent,
    itemLevels: computed(() => worstBy("itemId")),
    ruleLevels: computed(() => worstBy("ruleId")),
    under,
  };
});
