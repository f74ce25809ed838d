import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { errorText } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { log } from "../lifecycle/log.ts";
import { namesIn, type Paths } from "../lifecycle/paths.ts";
import { STATE_REMEDY } from "../lifecycle/state-folder.ts";
import { renameFile, writeAtomically } from "./files.ts";
import { type Resolution, resolveStack, resolveWhole, revisionOfWhole } from "./resolve.ts";
import { revisionOf, StackVersion } from "./stack-version.ts";
import type { Whole } from "./whole.ts";

export interface Revision {
  revision: string;
  /** Milliseconds since 1970. */
  savedAt: number;
}

/** What a stack's folder of revisions says about itself. */
interface Label {
  format: 1;
  selector: string;
  file: string;
  /** The stack's next selector, under which its versions are now kept. */
  renamedTo?: string;
}

/** A stack's file, and what it resolved to. */
interface Version {
  version: StackVersion;
  resolution: Resolution;
}

interface StoredWhole extends Pick<Whole, "texts"> {
  format: 1;
  /** Some of its files were missing or broken. It is kept for the sake of the others. */
  broken?: boolean;
  parts: { selector: string; file: string; text: string }[];
}

function stored({ parts, texts }: Whole): StoredWhole {
  const files = parts.map(({ selector, version }) => ({
    selector,
    file: version.file,
    text: version.document?.text ?? "",
  }));
  return { format: 1, parts: files, texts };
}

const WHOLE_SUFFIX = ".whole";
const LABEL_FILE = "stack.json";
const REVISION_FILE = /^(\d+)-(\w+)\.json$/;

/** A label that is missing or damaged is written again with the stack's next version. */
function readLabel(dir: string): Label | undefined {
  try {
    return JSON.parse(readFileSync(join(dir, LABEL_FILE), "utf8")) as Label;
  } catch {
    return undefined;
  }
}

/**
 * Each stack's latest versions, as plain copies outside the project: `revisions/<key>/<time>-<revision>.json`.
 * If a stack is made of more files than its own, they are all in a `.whole` beside that copy.
 */
export class Revisions {
  private readonly root: string;
  private readonly newest = new Map<string, string>();

  constructor(paths: Paths) {
    this.root = join(paths.state, "revisions");
  }

  /** Keeps a version if it can. No save and no turn fails for want of a copy. */
  record(selector: string, kept: Version, content?: string | Uint8Array): void {
    try {
      this.keep(selector, kept, content);
    } catch (error) {
      log(`A version of ${kept.version.file} was not kept: ${errorText(error)}. ${STATE_REMEDY}`);
    }
  }

  keep(
    selector: string,
    { version, resolution }: Version,
    content: string | Uint8Array | undefined = version.document?.text,
  ): void {
    const { file } = version;
    const { whole } = resolution;
    const revision = resolution.stack ? resolution.revision : whole ? revisionOfWhole(whole) : version.revision;
    if (content === undefined || this.newest.get(selector) === `${revision} ${file}`) return;
    const label = this.labelOf(selector);
    if (label?.file !== file || label.renamedTo) this.writeLabel({ format: 1, selector, file });
    const known = this.list(selector);
    if (known[0]?.revision !== revision) {
      const savedAt = Math.max(Date.now(), (known[0]?.savedAt ?? 0) + 1);
      const path = this.pathOf(selector, { revision, savedAt });
      if (whole) writeAtomically(path + WHOLE_SUFFIX, JSON.stringify({ ...stored(whole), broken: !resolution.stack }));
      writeAtomically(path, content);
      const repeated = known.filter((old) => old.revision === revision);
      const tooOld = known.filter((old) => !repeated.includes(old)).slice(LIMITS.revisionsPerStack - 1);
      for (const old of [...repeated, ...tooOld])
        for (const path of this.filesOf(selector, old)) rmSync(path, { force: true });
    }
    this.newest.set(selector, `${revision} ${file}`);
  }

  /** Moves a stack's versions to its new selector, and leaves word of where they went. */
  rename(from: string, to: string, file: string): void {
    this.writeLabel({ format: 1, selector: to, file });
    this.writeLabel({ format: 1, selector: from, file, renamedTo: to });
    for (const selector of [from, to]) this.newest.delete(selector);
    const known = new Set(this.list(to).map(({ revision }) => revision));
    for (const old of this.list(from)) {
      for (const path of this.filesOf(from, old)) {
        if (known.has(old.revision)) rmSync(path);
        else renameFile(path, join(this.dirOf(to), basename(path)));
      }
    }
  }

  /** What a renamed stack is called now. This holds until another stack takes its old id. */
  renamedTo(selector: string): string | undefined {
    const next = this.labelOf(selector)?.renamedTo;
    return next && (this.renamedTo(next) ?? next);
  }

  /** Newest first. */
  list(selector: string): Revision[] {
    return namesIn(this.dirOf(selector))
      .flatMap((name) => {
        const [, savedAt, revision] = REVISION_FILE.exec(name) ?? [];
        return revision ? [{ revision, savedAt: Number(savedAt) }] : [];
      })
      .sort((a, b) => b.savedAt - a.savedAt);
  }

  /** Also by the selector that a stack had when a turn began. */
  read(selector: string, revision: string): StackVersion | undefined {
    const current = this.renamedTo(selector) ?? selector;
    const found = this.list(current).find((candidate) => candidate.revision === revision);
    return found && StackVersion.read(this.pathOf(current, found), this.lastFileOf(current));
  }

  /** A version as it resolved when it was kept, whatever has become of its parents and files. */
  resolve(selector: string, kept: Revision): Resolution {
    const [path = "", wholePath] = this.filesOf(selector, kept);
    if (!wholePath) return resolveStack(StackVersion.read(path, this.lastFileOf(selector)));
    try {
      const { parts, texts, broken } = JSON.parse(readFileSync(wholePath, "utf8")) as StoredWhole;
      const read = parts.map((part) => ({
        selector: part.selector,
        version: StackVersion.fromText(part.text, part.file),
      }));
      return broken ? { diagnostics: [], whole: { parts: read, texts } } : resolveWhole({ parts: read, texts });
    } catch (error) {
      return { diagnostics: [{ level: "error", code: "unreadable", message: errorText(error), file: wholePath }] };
    }
  }

  /** The newest version whose own file loads. */
  lastGood(selector: string): StackVersion | undefined {
    for (const { revision } of this.list(selector)) {
      const version = this.read(selector, revision);
      if (version?.stack) return version;
    }
    return undefined;
  }

  /** Every stack that has revisions, with the file that it was in. */
  known(): Label[] {
    return this.labels().filter(({ renamedTo }) => !renamedTo);
  }

  /** The selectors that renamed stacks had, by their current ones. */
  formerSelectors(): Map<string | undefined, string[]> {
    const former = this.labels().flatMap(({ selector, renamedTo }) => (renamedTo ? [selector] : []));
    return Map.groupBy(former, (selector) => this.renamedTo(selector));
  }

  lastFileOf(selector: string): string | undefined {
    return this.labelOf(selector)?.file;
  }

  /** The selector of the stack that was last seen in a file. */
  lastHeldBy(file: string): string | undefined {
    const savedAt = (selector: string): number => this.list(selector)[0]?.savedAt ?? 0;
    const selectors = this.known().flatMap((label) => (label.file === file ? [label.selector] : []));
    return selectors.sort((a, b) => savedAt(b) - savedAt(a))[0];
  }

  private labels(): Label[] {
    return namesIn(this.root).flatMap((name) => readLabel(join(this.root, name)) ?? []);
  }

  private labelOf(selector: string): Label | undefined {
    return readLabel(this.dirOf(selector));
  }

  private writeLabel(label: Label): void {
    const dir = this.dirOf(label.selector);
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    writeAtomically(join(dir, LABEL_FILE), JSON.stringify(label));
  }

  // An id is a user's text, so it is never part of a path.
  private dirOf(selector: string): string {
    return join(this.root, revisionOf(selector));
  }

  private filesOf(selector: string, kept: Revision): string[] {
    const path = this.pathOf(selector, kept);
    return existsSync(path + WHOLE_SUFFIX) ? [path, path + WHOLE_SUFFIX] : [path];
  }

  private pathOf(selector: string, { savedAt, revision }: Revision): string {
    return join(this.dirOf(selector), `${savedAt}-${revision}.json`);
  }
}
