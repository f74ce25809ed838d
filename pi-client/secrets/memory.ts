import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Fingerprint } from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import type { Host } from "../host.ts";

const ENTRY = "pi-forge-secrets";

/** An entry notes newly masked values, or that the user lifted masking or wants it back. It never holds a value. */
interface Noted {
  masked?: Fingerprint[];
  /** The id of the key that made the fingerprints. */
  key?: string;
  settings?: SecretSettings;
  /** The stack that was active, or "" for none. */
  liftedUnder?: string;
}

function isNote(entry: SessionEntry): entry is CustomEntry<Noted> {
  return entry.type === "custom" && entry.customType === ENTRY;
}

/** What a conversation has masked. */
export class SecretMemory {
  readonly masked = new Map<string, Fingerprint>();
  readonly keys = new Set<string>();
  /** Those that last masked something. They go on when the stack has none. */
  settings?: SecretSettings;
  liftedUnder?: string;
  /** Then the model may still see placeholders in its own earlier calls. */
  wasLifted: boolean;

  /** Other branches count too, since an entry comes after the message that holds the value. Lifting is per branch. */
  constructor(private readonly host: Host) {
    const { sessionManager } = host.ctx;
    const all = sessionManager.getEntries().filter(isNote);
    const own = all.length ? sessionManager.getBranch().filter(isNote) : [];
    const lifted = own.findLast(({ data }) => data?.liftedUnder !== undefined);
    for (const { data } of all.slice(all.findIndex(({ id }) => id === lifted?.id) + 1)) {
      if (data?.masked) this.take(data);
    }
    this.wasLifted = lifted !== undefined;
    this.liftedUnder = own.at(-1)?.data?.liftedUnder;
  }

  remember(prints: Fingerprint[], key: string, settings: SecretSettings): void {
    const masked = [...new Set(prints)].filter(({ id }) => !this.masked.has(id));
    const hasNewSettings = this.settings && JSON.stringify(settings) !== JSON.stringify(this.settings);
    if (masked.length || hasNewSettings) this.note({ masked, key, settings });
  }

  lift(stackId: string): void {
    this.masked.clear();
    this.keys.clear();
    this.wasLifted = true;
    this.note({ liftedUnder: stackId });
  }

  resume(): void {
    if (this.liftedUnder !== undefined) this.note({});
  }

  private note(noted: Noted): void {
    this.host.pi.appendEntry(ENTRY, noted);
    this.take(noted);
  }

  private take({ masked = [], key, settings, liftedUnder }: Noted): void {
    for (const print of masked) this.masked.set(print.id, print);
    if (key) this.keys.add(key);
    [this.settings, this.liftedUnder] = [settings, liftedUnder];
  }
}
