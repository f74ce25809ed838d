import { defineStore } from "pinia";
import { shallowRef } from "vue";
import { errorText } from "../../shared/errors.ts";

const SHOWN_MS = 3000;

/** The outcome of the user's last action. Good news fades, and a failure stays until its cause may be gone. */
export const useNotices = defineStore("notices", () => {
  const notice = shallowRef<{ text: string; failed: boolean }>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function dismiss(): void {
    clearTimeout(timer);
    notice.value = undefined;
  }

  function tell(text: string): void {
    dismiss();
    notice.value = { text, failed: false };
    timer = setTimeout(dismiss, SHOWN_MS);
  }

  function fail(error: unknown): void {
    dismiss();
    notice.value = { text: errorText(error), failed: true };
  }

  function dismissFailure(): void {
    if (notice.value?.failed) dismiss();
  }

  async function attempt(action: () => Promise<unknown>, success?: string): Promise<void> {
    dismiss();
    try {
      await action();
      if (success) tell(success);
    } catch (error) {
      fail(error);
    }
  }

  return { notice, tell, fail, attempt, dismiss, dismissFailure };
});
