import { useDraft } from "../draft/store.ts";
import { useNavigation } from "./navigation.ts";
import { useNotices } from "./notices.ts";

export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

export function saveDraft(): Promise<void> {
  return useNotices().attempt(async () => {
    if (!(await useDraft().save())) useNavigation().dialog = { name: "conflict" };
  });
}

/** Save, undo and redo. A field marked `data-scratch` is no part of the draft, and keeps the browser's own undo. */
export function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  const target = event.target as HTMLElement;
  const isEditing = useNavigation().view === "stacks" && !target.closest("[role=dialog]");
  if (key === "s") {
    event.preventDefault();
    if (target.matches("[data-commits-on-blur]")) target.dispatchEvent(new Event("blur"));
    if (isEditing) void saveDraft();
  } else if ((key === "z" || key === "y") && isEditing && !target.matches("[data-scratch]")) {
    event.preventDefault();
    if (key === "y" || event.shiftKey) useDraft().redo();
    else useDraft().undo();
  }
}
