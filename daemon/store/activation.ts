import { basename } from "node:path";
import { type Diagnostic, formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import type { Choice, StackRef } from "../../shared/pi-protocol.ts";
import {
  meansNoStack,
  NO_STACK,
  NOTHING,
  parseSelector,
  type Scope,
  SCOPES,
  WITHOUT_LAYERS,
} from "../../shared/selector.ts";
import { rivalryOf } from "./entries.ts";
import type { GoodVersions, Judge } from "./good-versions.ts";
import { faultOf, type LayerList, type LayerLists, reachOf } from "./layer-lists.ts";
import { PIS_OWN, splitDigest } from "./layers.ts";
import { type Access, type Library, loadErrors, scopesFor, type StackEntry, visibleScopes } from "./library.ts";
import { requireLoaded, type ResolvedStack } from "./resolve.ts";
import type { Revisions } from "./revisions.ts";
import { firstError, loadFailure } from "./stack-version.ts";

const WARNINGS_SHOWN = 5;

export interface Activated {
  selector: string;
  resolved: ResolvedStack;
  /** Why the last good version stands in for the file. */
  stale?: string;
  /** Why one does for a layer, or for a file that names layers. */
  staleLayers?: string;
}

/** Who wants a stack. */
export interface Asker extends Access {
  judge: Judge;
}

/** Decides which version of which stack a session runs. It answers "none" only when that is certain. */
export class Activation {
  constructor(
    private readonly library: Library,
    private readonly revisions: Revisions,
    private readonly good: GoodVersions,
    private readonly lists: LayerLists,
  ) {}

  /** `warnings` name the settings and files that have no effect. */
  async resolve({ selector, fresh, held }: Choice, asker: Asker): Promise<{ active?: Activated; warnings: string[] }> {
    if (selector === NOTHING) return { warnings: [] };
    const isOff = selector !== undefined && meansNoStack(selector);
    const folders = isOff ? [] : this.library.folderDiagnostics(visibleScopes(asker));
    let own: Activated | undefined;
    if (selector === undefined) own = await this.automatic(held, asker);
    else if (isOff) this.library.refresh();
    else own = await (fresh ? this.chosenNow(selector, asker) : this.continuing(selector, asker));
    const lists = this.lists.read(asker);
    const layers = await this.layers(lists, asker, own?.selector);
    for (const part of own ? [own, ...layers] : layers) this.good.noteInForce(part.selector, part.resolved);
    const active = this.onTop(own, layers, lists);
    const slips = own || isOff ? [] : this.misspeltFlags(asker);
    const configs = lists.flatMap(({ diagnostics }) => diagnostics);
    return {
      active,
      warnings: warningsOf([...folders, ...configs, ...slips, ...(active?.resolved.diagnostics ?? [])]),
    };
  }

  /** A stack or a draft as it would be in force, under the layers. */
  async withLayers(selector: string, resolved: ResolvedStack, asker: Asker): Promise<ResolvedStack> {
    this.library.refresh();
    return this.good.layered(selector, resolved, await this.layers(this.lists.read(asker), asker, selector));
  }

  /** The stack that a user names, if it loads. */
  choose(selector: string, access: Access): StackEntry {
    const entry = this.library.get(selector, access);
    if (loadErrors(entry).length) throw loadFailure(loadErrors(entry));
    return entry;
  }

  /** The version that a turn began with, which the files may no longer hold. */
  pinned({ selector, revision }: StackRef, access: Access): ResolvedStack {
    const selectors = [selector, ...splitDigest(revision).layers.map((layer) => layer.selector)];
    const isHidden = !access.trusted && selectors.some((name) => parseSelector(name).scope === "project");
    const resolved = isHidden ? undefined : this.good.withDigest(selector, revision);
    if (resolved) return resolved;
    throw new ForgeError("NOT_FOUND", `The version of stack "${selector}" that this turn uses is gone.`);
  }

  private onTop(own: Activated | undefined, layers: Activated[], lists: LayerList[]): Activated | undefined {
    if (!own && !layers.length) return undefined;
    const { selector, resolved } = own ?? { selector: NO_STACK, resolved: PIS_OWN };
    const faults = [
      ...layers.map(({ stale }) => stale),
      ...lists.map((list) => list.selectors?.length && faultOf(list)),
    ];
    const staleLayers = faults.filter(Boolean).join(" ") || undefined;
    return { selector, resolved: this.good.layered(selector, resolved, layers), stale: own?.stale, staleLayers };
  }

  /** Each layer once, and never the stack that they go on top of. The library has just looked at the disk. */
  private async layers(lists: LayerList[], asker: Asker, beneath?: string): Promise<Activated[]> {
    const layers: Activated[] = [];
    for (const list of lists) {
      if (!list.selectors) throw layerFailure(`${faultOf(list)} It may name layers, so mend it.`);
      for (const selector of list.selectors) {
        const entry = this.library.entries.referredTo(selector, reachOf(list));
        if (entry && scopedId(entry) === beneath) continue;
        try {
          const layer = await (entry
            ? this.use(entry, asker)
            : this.continuing(selector, { ...asker, ...reachOf(list) }));
          if (![beneath, ...layers.map((it) => it.selector)].includes(layer.selector)) layers.push(layer);
        } catch (error) {
          const isMissing = error instanceof ForgeError && error.code === "NOT_FOUND";
          const cause = errorText(isMissing ? this.library.entries.missing(selector, reachOf(list)) : error);
          throw layerFailure(`${list.file} names the layer "${selector}". ${cause}`);
        }
      }
    }
    return layers;
  }

  private async chosenNow(selector: string, asker: Asker): Promise<Activated> {
    const entry = this.choose(selector, asker);
    const errors = await asker.judge(requireLoaded(entry.resolution));
    if (errors.length) throw templateFailure(errors);
    return this.asInFile(entry);
  }

  private async automatic(held: string | undefined, asker: Asker): Promise<Activated | undefined> {
    const entries = this.library.list(asker);
    const heldLoads = entries.some((entry) => entry.selector === held && !loadErrors(entry).length);
    if (held && !heldLoads) return this.continuing(held, asker);
    // Profiles come before stacks. A project's profile hides a global one of its id.
    const profiles = entries.filter(
      (it) => it.folder.profiles && this.library.entries.find(it.id, asker)?.scope === it.scope,
    );
    const byScope = (kind: StackEntry[]): { scope: Scope; candidates: StackEntry[] }[] =>
      visibleScopes(asker).map((scope) => ({ scope, candidates: kind.filter((it) => it.scope === scope) }));
    const stacks = entries.filter((it) => !it.folder.profiles);
    for (const { scope, candidates } of [
      ...byScope(profiles).filter((it) => it.candidates.length),
      ...byScope(stacks),
    ]) {
      const { entry, doubt } = this.selfActivating(scope, candidates);
      if (doubt && held) return this.continuing(held, asker);
      if (doubt) throw new ForgeError("UNPROCESSABLE_CONTENT", `${doubt} Or choose a stack by its id.`);
      if (entry) return this.use(entry, asker);
    }
    return undefined;
  }

  /** The scope's stack that activates itself, or why nobody can tell. */
  private selfActivating(scope: Scope, entries: StackEntry[]): { entry?: StackEntry; doubt?: string } {
    const flags = new Map(entries.map((entry) => [entry, this.flagOf(entry)]));
    const flagged = entries.filter((entry) => flags.get(entry) === true);
    const unclear = entries.find((entry) => flags.get(entry) === "unclear");
    const doubt =
      this.library.folderDiagnostics([scope]).find(({ level }) => level === "error")?.message ??
      rivalryOf(flagged) ??
      (unclear &&
        `${loadFailure(loadErrors(unclear)).message} It may be meant to activate itself, so mend or remove it.`);
    return { doubt, entry: flagged[0] ?? entries.find((entry) => isDefault(entry) && flags.get(entry) !== false) };
  }

  /** A file that is too broken to say still activates itself if its last good version did. */
  private flagOf(entry: StackEntry): boolean | "unclear" | undefined {
    const { autoActivate, shape } = entry.version;
    if (shape || typeof autoActivate === "boolean") return autoActivate;
    const last = this.good.kept(scopedId(entry)).next().value?.stack;
    return last && (last.autoActivate ?? isDefault(entry)) ? last.autoActivate : (autoActivate ?? last?.autoActivate);
  }

  /** With no stack in force, the one slip that matters is that which kept a stack from activating itself. */
  private misspeltFlags(access: Access): Diagnostic[] {
    return this.library
      .list(access)
      .flatMap(({ resolution }) => resolution.diagnostics)
      .filter(({ code, message }) => code === "unknown-key" && message.includes('"autoActivate"'));
  }

  private async continuing(selector: string, asker: Asker): Promise<Activated> {
    const entry = this.library.find(selector, asker);
    if (entry) return this.use(entry, asker);
    // Nothing tells whether a package that is gone was the project's, so its stacks last only for those who trust that.
    for (const scope of asker.trusted ? SCOPES : scopesFor(selector, asker)) {
      if ((parseSelector(selector).scope ?? scope) !== scope) continue;
      const scoped = `${scope}:${parseSelector(selector).id}`;
      const renamed = this.revisions.renamedTo(scoped);
      if (renamed) return this.continuing(renamed, asker);
      const resolved = await this.good.lastGood(scoped, asker.judge);
      const file = basename(this.revisions.lastFileOf(scoped) ?? "Its file");
      if (resolved) return { selector: scoped, resolved, stale: `${file} no longer holds this stack.` };
    }
    return this.use(this.library.get(selector, asker), asker);
  }

  private async use(entry: StackEntry, { judge }: Asker): Promise<Activated> {
    const selector = scopedId(entry);
    const loads = !loadErrors(entry).length;
    const errors = loads
      ? await this.good.errorsOf(selector, requireLoaded(entry.resolution), judge)
      : loadErrors(entry);
    if (!errors.length) return this.asInFile(entry);
    const resolved = await this.good.lastGood(selector, judge);
    // An earlier version that masks nothing is no stand-in for one that asks for masking.
    const versions = entry.resolution.whole?.parts.map(({ version }) => version) ?? [entry.version];
    const asksMasking = versions.some((version) => version.field("secrets"));
    if (!resolved || (asksMasking && !resolved.stack.secrets)) throw (loads ? templateFailure : loadFailure)(errors);
    return { selector, resolved, stale: firstError(errors) };
  }

  private asInFile(entry: StackEntry): Activated {
    this.revisions.record(scopedId(entry), entry);
    return { selector: scopedId(entry), resolved: requireLoaded(entry.resolution) };
  }
}

function scopedId({ scope, id }: StackEntry): string {
  return `${scope}:${id}`;
}

function isDefault({ version }: StackEntry): boolean {
  return basename(version.file) === "default.json" && !version.isProfile;
}

function layerFailure(cause: string): ForgeError {
  return new ForgeError("UNPROCESSABLE_CONTENT", `${cause.replace(/[^.?]$/, "$&.")} ${WITHOUT_LAYERS}`);
}

function templateFailure(errors: Diagnostic[]): ForgeError {
  const message = `The stack has a template error: ${firstError(errors)} Mend that, or give the item "optional": true.`;
  return new ForgeError("UNPROCESSABLE_CONTENT", message, errors);
}

function warningsOf(diagnostics: Diagnostic[]): string[] {
  const warnings = diagnostics.filter(({ level }) => level !== "advice").map(formatDiagnostic);
  const more = warnings.length - WARNINGS_SHOWN;
  return more > 0 ? [...warnings.slice(0, WARNINGS_SHOWN), `/preset validate shows ${more} more.`] : warnings;
}
