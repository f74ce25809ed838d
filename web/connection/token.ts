import { ref } from "vue";

const KEY = "token";
const tabs = new BroadcastChannel(KEY);

/** The tab's own token, else the last one that worked in any tab. */
export const token = ref(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "");

function use(value: string): void {
  token.value = value;
  sessionStorage.setItem(KEY, value);
}

function takeFromAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get(KEY);
  if (given === null) return;
  use(given);
  history.replaceState(null, "", location.pathname);
}

/** Follows the address, and the other tabs: opening one link that works reconnects them all. */
export function trackToken(isWorking: () => boolean): void {
  takeFromAddress();
  tabs.onmessage = ({ data }: MessageEvent<string>) => use(data);
  addEventListener("hashchange", () => {
    const former = token.value;
    takeFromAddress();
    if (token.value === former && isWorking()) shareToken();
  });
}

export function shareToken(): void {
  localStorage.setItem(KEY, token.value);
  tabs.postMessage(token.value);
}
