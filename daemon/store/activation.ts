import { basename } from "node:path";
import { LRUCache } from "lru-cache";
import { ForgeError } from "../../shared/errors.ts";
import type { Choice, StackRef } from "../../shared/pi-protocol.ts";
import { meansNoStack, parseSelector, type Scope } from "../../shared/selector.ts";
import { listOf } from "../../shared/text.ts";
import { type Access, type Library, loadErrors, type StackEntry } from "./library.ts";
import type { Revisions } from "./revisions.ts";
import { firstError, loadFailure, type StackVersion } from "./stack-version.ts";

export interface Activated {
  selector: string;
  version: StackVersion;
  /** Why the last good version stands in for the file. */
  stale?: string;
}

/** Decides which version of which stack a session runs. */
export class Activation {
  private readonly inUse = new LRUCache<string, StackVersion>({ max: 64 });

  constructor(
    private readonly library: Library,
    private readonly revisions: Revisions,
  ) {}

  resolve({ selector, fresh, held }: Choice, access: Access): { active?: Activated; notice?: string } {
    if (selector === undefined) return this.automatic(held, access);
    if (meansNoStack(selector)) return {};
    if (!fresh) return { active: this.continuing(selector, access) };
    const entry = this.library.get(selector, access);
    if (loadErrors(entry).length) throw loadFailure(loadErrors(entry));
    return { active: this.use(entry) };
  }

  /** The version that a turn began with, which the file may no longer hold. */
  pinned({ selector, revision }: StackRef, access: Access): StackVersion {
    const version = scopesFor(selector, access).length
      ? (this.inUse.get(`${selector} ${revision}`) ?? this.revisions.read(selector, revision))
      : undefined;
    if (!version) throw new ForgeError("NOT_FOUND", `The version of stack "${selector}" that this turn uses is gone.`);
    this.inUse.set(`${selector} ${revision}`, version);
    return version;
  }

  private automatic(held: string | undefined, access: Access): { active?: Activated; notice?: string } {
    const entries = this.library.list(access);
    const heldLoads = entries.some((entry) => entry.selector === held && !loadErrors(entry).length);
    if (held && !heldLoads) return { active: this.continuing(held, access) };
    let notice: string | undefined;
    for (const scope of ["project", "global"]) {
      const candidates = entries.filter((entry) => entry.scope === scope);
      const flagged = candidates.filter((entry) => this.autoActivates(entry) === true);
      // A copy of a flagged file has the same id, and is no second stack.
      const ids = [...new Set(flagged.map(({ id }) => id))];
      if (ids.length > 1) {
        notice ??= `${listOf(ids, "and")} all set autoActivate, so it counts for none of them. Keep it in one.`;
      }
      const isDefault = (entry: StackEntry): boolean =>
        basename(entry.version.file) === "default.json" && this.autoActivates(entry) !== false;
      const entry = ids.length === 1 ? flagged[0] : candidates.find(isDefault);
      if (entry) return { active: this.use(entry), notice };
    }
    return { notice };
  }

  /** A file that is too broken to say still means what its last good version said. */
  private autoActivates({ scope, id, version }: StackEntry): boolean | undefined {
    const flag = version.field("autoActivate");
    if (flag !== undefined) return flag === true || flag === "true";
    return version.shape ? undefined : this.revisions.lastGood(`${scope}:${id}`)?.stack?.autoActivate;
  }

  private continuing(selector: string, access: Access): Activated {
    const entry = this.library.find(selector, access);
    if (entry) return this.use(entry);
    for (const scope of scopesFor(selector, access)) {
      const scoped = `${scope}:${parseSelector(selector).id}`;
      const version = this.revisions.lastGood(scoped);
      if (version) return { selector: scoped, version, stale: `${basename(version.file)} no longer holds this stack.` };
    }
    return this.use(this.library.get(selector, access));
  }

  private use(entry: StackEntry): Activated {
    const selector = `${entry.scope}:${entry.id}`;
    const errors = loadErrors(entry);
    const version = errors.length ? this.revisions.lastGood(selector) : entry.version;
    if (!version) throw loadFailure(errors);
    this.revisions.record(selector, version);
    this.inUse.set(`${selector} ${version.revision}`, version);
    return { selector, version, stale: errors.length ? firstError(errors) : undefined };
  }
}

/** The scopes that a selector may mean for this caller. */
export function scopesFor(selector: string, { trusted }: Access): Scope[] {
  const { scope } = parseSelector(selector);
  return (["project", "global"] as const).filter((name) => (scope ?? name) === name && (trusted || name === "global"));
}
