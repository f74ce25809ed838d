import { defineStore } from "pinia";
import { ref, shallowRef } from "vue";
import type { Diagnostic, Span } from "../../shared/diagnostics.ts";
import type { StackSummary } from "../connection/api.ts";
import type { Shelved } from "../draft/shelf.ts";
import type { Upload } from "../import/upload.ts";
import { useStored } from "../ui/stored.ts";

export type Tab =
  "items" | "values" | "context" | "model" | "lore" | "regex" | "policy" | "secrets" | "json" | "versions" | "report";

/** Where the user is in a stack: the tab, and the keys of the selected item and rule. */
export interface Place {
  tab: Tab;
  item?: string;
  rule?: string;
}

/** A dialog holds its subject, so that it never turns to a stack that is opened behind it. */
type Dialog =
  | { name: "new"; example?: string; parent?: StackSummary }
  | { name: "try" }
  | { name: "move-to-file"; item: string }
  | { name: "import"; upload: Upload; card?: Upload }
  | { name: "fork" | "rename" | "delete"; stack: StackSummary }
  | { name: "conflict" }
  | { name: "errors"; errors: Diagnostic[]; replacing?: string }
  | { name: "other-draft"; draft: Shelved };

export const useNavigation = defineStore("navigation", () => {
  const view = useStored<"stacks" | "requests">("view", "stacks");
  const place = useStored<Place>("place", { tab: "items" });
  const dialog = shallowRef<Dialog>();
  const showsDetails = useStored("details", false);
  const showsProblems = ref(false);
  /** A spot in a text that its editor should go to, once it is on the screen. */
  const cursor = shallowRef<Span>();

  function go(to: Partial<Place>): void {
    place.value = { ...place.value, ...to };
  }

  function showItem(item: string): void {
    view.value = "stacks";
    go({ tab: "items", item });
  }

  return { view, place, dialog, showsDetails, showsProblems, cursor, go, showItem };
});
