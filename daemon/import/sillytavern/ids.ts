import { createHash } from "node:crypto";
import { meansNoStack } from "../../../shared/selector.ts";

const LONGEST_SLUG = 60;

export function stemOf(fileName: string): string {
  return fileName.replace(/\.(?:json|png|charx|jpe?g|txt)$/i, "");
}

export function slugOf(name: string): string {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, LONGEST_SLUG).replace(/-$/, "");
}

/** A portable id. Where it cannot spell the whole name, a hash of the name keeps it distinct. */
export function stackIdFor(fileName: string, kind: string): string {
  const name = stemOf(fileName).normalize("NFC");
  const slug = slugOf(name);
  if (slug && !meansNoStack(slug) && name.length <= LONGEST_SLUG && /^[ -~]*$/.test(name)) return slug;
  return `${slug || kind}-${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
}

/** Hands out ids, with a number added to each repeat. */
export class UniqueIds {
  private readonly uses = new Map<string, number>();

  constructor(taken: string[] = []) {
    for (const id of taken) this.uses.set(id, 1);
  }

  take(wanted: string): string {
    const count = (this.uses.get(wanted) ?? 0) + 1;
    this.uses.set(wanted, count);
    return count === 1 ? wanted : this.take(`${wanted}-${count}`);
  }
}
