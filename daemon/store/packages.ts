import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { parseJsonc } from "../../shared/jsonc-edit.ts";
import type { Scope } from "../../shared/selector.ts";
import { expandHome, type Paths, type StackFolder } from "../lifecycle/paths.ts";
import { decodeText, isFolder, readBytes, stampOf } from "./files.ts";
import { requireWithin } from "./text-files.ts";

const NPM_SOURCE = /^npm:\s*(@?[^@]+)/;
const GIT_SOURCE =
  /^(?:git:(?!\/\/)\s*(?:\w+:\/\/)?|(?:https?|ssh|git):\/\/)(?:[^@/]+@)?([^/:]+)(?::\d+)?[/:](.+?)(?:\.git)?\/?(?:[@#].*)?$/;
const GIT_HOSTS: Record<string, string> = { github: "github.com", gitlab: "gitlab.com", bitbucket: "bitbucket.org" };

export interface Offer {
  /** The project's packages first. */
  folders: StackFolder[];
  /** By the scope of the settings that name the package. */
  problems: Partial<Record<Scope, Diagnostic[]>>;
  /** The paths that decide all this. */
  watched: string[];
}

/** Where Pi installs a source that the settings in `base` name. The daemon must know that with no Pi at hand. */
export function installPath(source: string, base: string): string {
  const [, name] = NPM_SOURCE.exec(source) ?? [];
  if (name) return join(base, "npm", "node_modules", name);
  const [, host, path = ""] = GIT_SOURCE.exec(source) ?? [];
  if (!host) return resolve(base, source.startsWith("file:") ? fileURLToPath(source) : expandHome(source));
  const known = ownValue(GIT_HOSTS, host) as string | undefined;
  // A bare owner/repository is on GitHub.
  return join(base, "git", ...(path.includes("/") ? [known ?? host, path] : ["github.com", host, path]));
}

/** The stack folders that installed Pi packages offer. */
export class Packages {
  private offer?: Offer;
  private stamps = new Map<string, string>();

  /** `uninstalled` are the roots of packages that count as the project's, though no setting names them. */
  constructor(
    private readonly paths: Paths,
    private readonly uninstalled: string[] = [],
  ) {}

  /** The same object, for as long as no setting or package has changed. */
  read(): Offer {
    if (this.offer && [...this.stamps].every(([file, stamp]) => stampOf(file) === stamp)) return this.offer;
    this.stamps = new Map();
    const project = this.namedIn(join(this.paths.project, ".pi"), true);
    const global = this.namedIn(this.paths.agent, false);
    // A folder that the user has installed too needs nobody's trust.
    const folders = [
      ...project.folders.filter(({ dir }) => !global.folders.some((it) => it.dir === dir)),
      ...global.folders,
    ];
    const problems = { project: project.problems, global: global.problems };
    return (this.offer = { folders, problems, watched: [...this.stamps.keys()] });
  }

  private namedIn(base: string, inProject: boolean): { folders: StackFolder[]; problems: Diagnostic[] } {
    const problems: Diagnostic[] = [];
    const attempt = <Found>(file: string, step: () => Found[]): Found[] => {
      try {
        return step();
      } catch (error) {
        problems.push({ level: "warning", code: "bad-package", message: errorText(error), file });
        return [];
      }
    };
    const settings = join(base, "settings.json");
    const roots = attempt(settings, () =>
      [ownValue(this.json(settings), "packages")].flat().flatMap((entry) => {
        const source = ownValue(entry, "source") ?? entry;
        return typeof source === "string" ? installPath(source.trim(), base) : [];
      }),
    );
    const folders = [...new Set([...roots, ...(inProject ? this.uninstalled : [])])].flatMap((root) => {
      const manifest = join(root, "package.json");
      const names = attempt(manifest, () =>
        [ownValue(ownValue(this.json(manifest), "pi-forge"), "stacks") ?? []].flat(),
      );
      return names.flatMap((name) =>
        attempt<StackFolder>(manifest, () => [
          { dir: this.stackFolder(root, name), scope: "package", legacy: false, package: { root, inProject } },
        ]),
      );
    });
    return { folders, problems };
  }

  private stackFolder(root: string, name: unknown): string {
    const dir = resolve(root, String(name));
    this.stamps.set(dir, stampOf(dir));
    if (!isFolder(dir)) throw new Error(`"pi-forge.stacks" names ${dir}, which is no folder.`);
    requireWithin([root], dir);
    return dir;
  }

  private json(file: string): unknown {
    this.stamps.set(file, stampOf(file));
    return existsSync(file) ? parseJsonc(decodeText(readBytes(file))) : undefined;
  }
}
