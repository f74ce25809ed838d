import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../shared/limits.ts";
import { namesIn, type Paths } from "../lifecycle/paths.ts";
import { writeAtomically } from "./files.ts";
import { revisionOf, StackVersion } from "./stack-version.ts";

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
}

const LABEL_FILE = "stack.json";
const REVISION_FILE = /^(\d+)-(\w+)\.json$/;

/** Each stack's latest versions, as plain copies outside the project: `revisions/<key>/<time>-<revision>.json`. */
export class Revisions {
  private readonly root: string;
  private readonly newest = new Map<string, string>();

  constructor(paths: Paths) {
    this.root = join(paths.state, "revisions");
  }

  record(
    selector: string,
    version: StackVersion,
    content: string | Uint8Array | undefined = version.document?.text,
  ): void {
    if (content === undefined || this.newest.get(selector) === version.revision) return;
    const known = this.list(selector);
    if (known[0]?.revision !== version.revision) {
      const dir = this.dirOf(selector);
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      const label: Label = { format: 1, selector, file: version.file };
      writeAtomically(join(dir, LABEL_FILE), JSON.stringify(label));
      const savedAt = Math.max(Date.now(), (known[0]?.savedAt ?? 0) + 1);
      writeAtomically(this.fileOf(selector, { revision: version.revision, savedAt }), content);
      const repeated = known.filter(({ revision }) => revision === version.revision);
      const tooOld = known.filter((old) => !repeated.includes(old)).slice(LIMITS.revisionsPerStack - 1);
      for (const old of [...repeated, ...tooOld]) rmSync(this.fileOf(selector, old), { force: true });
    }
    this.newest.set(selector, version.revision);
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

  read(selector: string, revision: string): StackVersion | undefined {
    const found = this.list(selector).find((candidate) => candidate.revision === revision);
    return found && StackVersion.read(this.fileOf(selector, found), this.label(this.dirOf(selector)).file);
  }

  lastGood(selector: string): StackVersion | undefined {
    for (const { revision } of this.list(selector)) {
      const version = this.read(selector, revision);
      if (version?.stack) return version;
    }
    return undefined;
  }

  /** Every stack that has revisions, with the file that it was in. */
  known(): Label[] {
    return namesIn(this.root)
      .map((name) => join(this.root, name))
      .filter((dir) => namesIn(dir).includes(LABEL_FILE))
      .map((dir) => this.label(dir));
  }

  /** The selector of the stack that was last seen in a file. */
  lastHeldBy(file: string): string | undefined {
    const savedAt = (selector: string): number => this.list(selector)[0]?.savedAt ?? 0;
    const selectors = this.known().flatMap((label) => (label.file === file ? [label.selector] : []));
    return selectors.sort((a, b) => savedAt(b) - savedAt(a))[0];
  }

  private label(dir: string): Label {
    return JSON.parse(readFileSync(join(dir, LABEL_FILE), "utf8")) as Label;
  }

  // An id is a user's text, so it is never part of a path.
  private dirOf(selector: string): string {
    return join(this.root, revisionOf(selector));
  }

  private fileOf(selector: string, { savedAt, revision }: Revision): string {
    return join(this.dirOf(selector), `${savedAt}-${revision}.json`);
  }
}
