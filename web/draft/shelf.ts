import { reactive } from "vue";

/** Unsaved text, and the revision that it started from. */
export interface Shelved {
  text: string;
  revision: string;
}

const PREFIX = "draft:";

/**
 * Keeps unsaved drafts in the browser, by their file's path. Each is kept twice: for this tab, so that two tabs keep
 * their own, and for the browser, so that one outlives its tab.
 */
export class Shelf {
  /** The files that have a draft. */
  readonly files = reactive(new Set<string>());
  /** The drafts that were too large for the browser's storage, and that closing the page would lose. */
  readonly unstored = reactive(new Map<string, Shelved>());

  constructor() {
    const keys = [...Object.keys(sessionStorage), ...Object.keys(localStorage)];
    for (const key of keys) if (key.startsWith(PREFIX)) this.files.add(key.slice(PREFIX.length));
  }

  get(file: string): Shelved | undefined {
    const stored = sessionStorage.getItem(PREFIX + file) ?? localStorage.getItem(PREFIX + file);
    return this.unstored.get(file) ?? (stored ? (JSON.parse(stored) as Shelved) : undefined);
  }

  put(file: string, draft: Shelved): void {
    this.files.add(file);
    try {
      const stored = JSON.stringify(draft);
      for (const storage of [sessionStorage, localStorage]) storage.setItem(PREFIX + file, stored);
      this.unstored.delete(file);
    } catch {
      this.unstored.set(file, draft);
    }
  }

  /** Leaves alone what another tab has put there since. */
  remove(file: string): void {
    const key = PREFIX + file;
    if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
    sessionStorage.removeItem(key);
    this.unstored.delete(file);
    this.files.delete(file);
  }
}
