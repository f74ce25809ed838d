import { LRUCache } from "lru-cache";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import type { StackRef } from "../../shared/pi-protocol.ts";
import { log } from "../lifecycle/log.ts";
import { type Layer, layeredDigest, PIS_OWN, splitDigest, withLayers } from "./layers.ts";
import type { Remembered } from "./remembered.ts";
import { loads, type ResolvedStack } from "./resolve.ts";
import type { Revisions } from "./revisions.ts";

/** Finds the template errors that keep a stack from coming into force. They depend on the caller's modules. */
export type Judge = (resolved: ResolvedStack) => Promise<Diagnostic[]>;

/** The versions of each stack that are, or could be, in force. All selectors here name their scope. */
export class GoodVersions {
  private readonly inUse = new LRUCache<string, ResolvedStack>({ max: 64 });
  private readonly lastUse = new Map<string, { resolved: ResolvedStack; at: number }>();

  constructor(
    private readonly revisions: Revisions,
    private readonly remembered: Remembered,
  ) {}

  /**
   * The version that was last in force stays good. Else a module that goes missing would bring back whichever old
   * version did not use it, with that version's policy.
   */
  async errorsOf(selector: string, resolved: ResolvedStack, judge: Judge): Promise<Diagnostic[]> {
    return this.remembered.values.inForce?.[selector] === resolved.digest ? [] : judge(resolved);
  }

  noteInForce(selector: string, resolved: ResolvedStack): void {
    this.inUse.set(`${selector} ${resolved.digest}`, resolved);
    const isNew = this.lastUse.get(selector)?.resolved.digest !== resolved.digest;
    this.lastUse.set(selector, { resolved, at: Date.now() });
    const { inForce } = this.remembered.values;
    if (!isNew || inForce?.[selector] === resolved.digest) return;
    try {
      this.remembered.set({ inForce: { ...inForce, [selector]: resolved.digest } });
    } catch (error) {
      log(errorText(error));
    }
  }

  /** Works from memory too, so that it survives a state folder that keeps nothing. */
  async lastGood(selector: string, judge: Judge): Promise<ResolvedStack | undefined> {
    const last = this.lastUse.get(selector);
    for (const resolved of this.kept(selector, last?.at)) {
      if (!(await this.errorsOf(selector, resolved, judge)).length) return resolved;
    }
    return last?.resolved;
  }

  /** The same object for the same versions, so that a turn does no merging. */
  layered(selector: string, base: ResolvedStack, layers: Layer[]): ResolvedStack {
    if (!layers.length) return base;
    const key = `${selector} ${layeredDigest(base, layers)}`;
    const resolved = this.inUse.get(key) ?? withLayers(base, layers);
    this.inUse.set(key, resolved);
    return resolved;
  }

  withDigest(selector: string, digest: string): ResolvedStack | undefined {
    const known = this.inUse.get(`${selector} ${digest}`);
    if (known) return known;
    const { own, layers: refs } = splitDigest(digest);
    const base = own === PIS_OWN.digest ? PIS_OWN : this.ownWithDigest(selector, own);
    const layers = refs.flatMap((ref) => {
      const resolved = this.ownWithDigest(ref.selector, ref.revision);
      return resolved ? [{ selector: ref.selector, resolved }] : [];
    });
    return base && layers.length === refs.length ? this.layered(selector, base, layers) : undefined;
  }

  private ownWithDigest(selector: string, digest: string): ResolvedStack | undefined {
    const key = `${selector} ${digest}`;
    if (this.inUse.has(key)) return this.inUse.get(key);
    for (const resolved of this.kept(this.revisions.renamedTo(selector) ?? selector)) {
      if (resolved.digest !== digest) continue;
      this.inUse.set(key, resolved);
      return resolved;
    }
    return undefined;
  }

  /** A Pi names a version by its digest, and the request log by the revision that `stacks.revision` takes. */
  asFileVersion({ selector, revision: digest }: StackRef): StackRef {
    return { selector, revision: this.withDigest(selector, digest)?.revision ?? digest };
  }

  /** The kept versions that load, newest first. Each is read only when it is reached. */
  *kept(selector: string, since = 0): Generator<ResolvedStack, undefined> {
    for (const version of this.revisions.list(selector).filter(({ savedAt }) => savedAt >= since)) {
      const resolution = this.revisions.resolve(selector, version);
      if (loads(resolution)) yield resolution;
    }
  }
}
