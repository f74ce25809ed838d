import { isCutOff, refusalOf } from "../connection/api.ts";
import { useDraft } from "../draft/store.ts";
import { t } from "../i18n/index.ts";
import { usePreview } from "../preview/store.ts";
import { useTrial } from "../preview/trial.ts";
import { failureText } from "../workspace/places.ts";
import { useNavigation } from "./navigation.ts";
import { useNotices } from "./notices.ts";

export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

/** Saves, or opens the dialog that asks how to go on. Returns whether the draft is saved. */
export async function saveOrAsk({
  replacing,
  despiteErrors,
}: { replacing?: string; despiteErrors?: true } = {}): Promise<boolean> {
  const navigation = useNavigation();
  try {
    if (await useDraft().save({ revision: replacing, refuseErrors: !despiteErrors, sessionId: useTrial().sessionId }))
      return true;
    if (navigation.dialog?.name === "conflict") throw new Error(t("conflict.again"));
    navigation.dialog = { name: "conflict" };
  } catch (error) {
    const refusal = refusalOf(error);
    if (isCutOff(error)) throw new Error(t("draft.cutOff"), { cause: error });
    if (refusal?.code !== "PRECONDITION_FAILED")
      throw new Error(failureText(error, useDraft().stack), { cause: error });
    navigation.dialog = { name: "errors", errors: refusal.diagnostics ?? [], replacing };
  }
  return false;
}

export function saveDraft(): Promise<void> {
  const notices = useNotices();
  return notices.attempt(async () => {
    // The toolbar says so too, but it is covered.
    if ((await saveOrAsk()) && usePreview().isFullScreen) notices.tell(t("toolbar.saved"));
  });
}

/** Save, undo and redo. A field marked `data-scratch` is no part of the draft, and keeps the browser's own undo. */
export function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  const target = event.target as HTMLElement;
  const isEditing = useNavigation().view === "stacks" && !target.closest("[role=dialog]:not(.full-screen)");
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
