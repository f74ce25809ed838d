import { shallowReactive } from "vue";
import { sameJson } from "../../shared/json.ts";
import type { FileEdits } from "./draft.ts";

/** An unsaved draft, as the browser keeps it. */
export interface Shelved {
  key: string;
  file: string;
  /** That of the stack when the draft was last edited. */
  selector?: string;
  text: string;
  files?: FileEdits;
  /** The revision that it started from. */
  revision: string;
  /** Milliseconds since 1970. */
  at: number;
  /** Its stack was deleted, so one that has the same name now may be another. */
  isOrphan?: boolean;
}

export function sameDraft(a: Pick<Shelved, "text" | "files">, b?: Pick<Shelved, "text" | "files">): boolean {
  return a.text === b?.text && sameJson(a.files ?? {}, b.files ?? {});
}

const PREFIX = "unsaved:";
/** Earlier releases kept one `{ text, revision }` per file, under this and its path. */
const FORMER_PREFIX = "draft:";

/** Keeps unsaved drafts in the browser. A file can have many, and no page ever writes over another page's. */
export class Shelf {
  readonly drafts = shallowReactive(new Map<string, Shelved>());
  /** The keys of the drafts that were too large for the browser's storage, and that closing the page would lose. */
  readonly unstored = shallowReactive(new Set<string>());
  private readonly writtenHere = new Set<string>();

  constructor() {
    for (const key of Object.keys(localStorage)) this.read(key);
    addEventListener("storage", ({ key }) => this.read(key ?? ""));
    for (const storage of [localStorage, sessionStorage]) {
      for (const key of Object.keys(storage).filter((it) => it.startsWith(FORMER_PREFIX))) {
        const former = JSON.parse(storage.getItem(key) ?? "") as Pick<Shelved, "text" | "revision">;
        storage.removeItem(key);
        this.put({ ...former, file: key.slice(FORMER_PREFIX.length) });
      }
    }
  }

  /** Newest first. */
  of(file: string): Shelved[] {
    return [...this.drafts.values()].filter((draft) => draft.file === file).sort((a, b) => b.at - a.at);
  }

  /** The draft that this tab last had for a file, also before a reload. */
  ownOf(file: string): Shelved | undefined {
    return this.of(file).find(({ key }) => sessionStorage.getItem(key));
  }

  /** Keeps this tab's draft, in the place of the one that it grew from. */
  put(draft: Omit<Shelved, "key" | "at">, previous?: Shelved): Shelved {
    if (previous) this.read(previous.key);
    const twin = this.of(draft.file).find((other) => sameDraft(draft, other));
    const ownKey = previous && this.writtenHere.has(previous.key) ? previous.key : undefined;
    const shelved = { ...draft, key: twin?.key ?? ownKey ?? PREFIX + crypto.randomUUID(), at: twin?.at ?? Date.now() };
    if (!twin) this.writtenHere.add(shelved.key);
    if (previous && previous.key !== shelved.key) this.remove(previous);
    for (const other of this.of(draft.file)) sessionStorage.removeItem(other.key);
    sessionStorage.setItem(shelved.key, "own");
    this.write(shelved);
    return shelved;
  }

  update({ key }: Shelved, changes: Partial<Shelved>): void {
    const stored = this.read(key);
    if (stored) this.write({ ...stored, ...changes });
  }

  /** Leaves it alone if its own tab has edited it since. */
  remove(draft: Shelved): void {
    const { key } = draft;
    sessionStorage.removeItem(key);
    if (!sameDraft(draft, this.read(key))) return;
    localStorage.removeItem(key);
    this.drafts.delete(key);
    this.unstored.delete(key);
  }

  private read(key: string): Shelved | undefined {
    if (!key.startsWith(PREFIX) || this.unstored.has(key)) return this.drafts.get(key);
    const stored = localStorage.getItem(key);
    if (stored) this.drafts.set(key, JSON.parse(stored) as Shelved);
    else this.drafts.delete(key);
    return this.drafts.get(key);
  }

  private write(draft: Shelved): void {
    this.drafts.set(draft.key, draft);
    try {
      localStorage.setItem(draft.key, JSON.stringify(draft));
      this.unstored.delete(draft.key);
    } catch {
      this.unstored.add(draft.key);
    }
  }
}
