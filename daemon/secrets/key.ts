import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import type { Fingerprint } from "../../shared/secrets.ts";
import type { Paths } from "../lifecycle/paths.ts";

const HINT_BITS = 16;

/** Two Pis may both find none. A link appears whole, and fails for the second. */
function create(file: string): void {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, randomBytes(32).toString("hex"), { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The user's key. Without it, nobody can test a guess against a placeholder or a fingerprint. */
export class SecretKey {
  /** Tells keys apart. */
  readonly id: string;
  private readonly base: number;

  constructor(private readonly key: string) {
    this.id = this.idOf("\0key");
    this.base = Number.parseInt(this.idOf("\0base").slice(0, 8), 16) | 1;
  }

  /** One key serves all of a user's projects. It is made at first use. */
  static load({ state }: Pick<Paths, "state">): SecretKey {
    const file = join(dirname(state), "secrets.key");
    if (!existsSync(file)) create(file);
    const key = readFileSync(file, "utf8").trim();
    if (/^[\da-f]{64}$/.test(key)) return new SecretKey(key);
    throw new ForgeError("BAD_REQUEST", `${file} is damaged. Put back a copy, or delete it to get a new key.`);
  }

  idOf(text: string): string {
    return createHmac("sha256", this.key).update(text, "utf16le").digest("hex").slice(0, 12);
  }

  hintOf(text: string): number {
    return (this.prefixHashes(text)[text.length] ?? 0) >>> (32 - HINT_BITS);
  }

  /** A search for the values of fingerprints. The hint is a rolling hash, which leaves few places to test by id. */
  finderOf(prints: Fingerprint[]): (text: string) => { print: Fingerprint; value: string }[] {
    const isHint = new Uint8Array(2 ** HINT_BITS);
    for (const { hint } of prints) isHint[hint] = 1;
    const byLength = Map.groupBy(prints, ({ chars }) => chars);
    return (text) => {
      const found = [];
      const hashes = this.prefixHashes(text);
      for (const [chars, candidates] of byLength) {
        if (chars > text.length) continue;
        let power = 1;
        for (let count = 0; count < chars; count++) power = Math.imul(power, this.base);
        for (let at = 0; at + chars <= text.length; at++) {
          const hint = ((hashes[at + chars] ?? 0) - Math.imul(hashes[at] ?? 0, power)) >>> (32 - HINT_BITS);
          if (!isHint[hint]) continue;
          const value = text.slice(at, at + chars);
          const print = candidates.find((known) => known.hint === hint && known.id === this.idOf(value));
          if (print) found.push({ print, value });
        }
      }
      return found;
    };
  }

  private prefixHashes(text: string): Int32Array {
    const hashes = new Int32Array(text.length + 1);
    for (let at = 0, hash = 0; at < text.length; at++)
      hashes[at + 1] = hash = Math.imul(hash + text.charCodeAt(at), this.base);
    return hashes;
  }
}
