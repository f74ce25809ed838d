import { ref } from "vue";

const KEY = "token";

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

/** Follows the address, and the other tabs: one new link reconnects them all. */
export function trackToken(): void {
  takeFromAddress();
  addEventListener("hashchange", takeFromAddress);
  addEventListener("storage", ({ key, newValue }) => {
    if (key === KEY && newValue) use(newValue);
  });
}

export function shareToken(): void {
  localStorage.setItem(KEY, token.value);
}
