/** What `validate` has to look at, beyond a stack that is named by its id. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { OWNER, type StackEntry } from "./entries.ts";
import { type LayerList, layersOf, reachOf } from "./layer-lists.ts";
import { idleInLayer } from "./layers.ts";
import { Library } from "./library.ts";
import { Packages } from "./packages.ts";
import type { Resolution } from "./resolve.ts";
import { StackVersion } from "./stack-version.ts";
import type { Store } from "./store.ts";
import { namedFiles } from "./whole.ts";

/** A stack to check, or a file with what is known of it already. */
export type Subject = StackEntry | { selector: string; resolution: Resolution };

/** A config file's faults, the layers that it names in vain, and the settings that its layers lose. */
export function layerDiagnostics(list: LayerList, library: Library): Diagnostic[] {
  const ofLayers = layersOf(list, library.entries).flatMap((entry, index) => {
    if (entry) return entry.resolution.stack ? idleInLayer(entry.resolution) : [];
    const { message } = library.entries.missing(list.selectors?.[index] ?? "", reachOf(list));
    return list.document?.locate({ level: "error", code: "bad-layer", message, path: ["always", index] }) ?? [];
  });
  return [...list.diagnostics, ...ofLayers];
}

function real(file: string): string {
  return existsSync(file) ? realpathSync.native(file) : file;
}

function filesOf({ version, resolution, folder }: StackEntry): string[] {
  const versions = resolution.whole?.parts.map((part) => part.version) ?? [version];
  const own = versions.flatMap((it) => [it.file, ...namedFiles(it).map(({ file }) => file)]);
  return [...own, ...(folder.package ? [join(folder.package.root, "package.json")] : [])].map(real);
}

function packageAround(path: string): string[] {
  const dir = dirname(path);
  if (dir === path) return [];
  return existsSync(join(dir, "package.json")) ? [dir] : packageAround(dir);
}

/**
 * Every stack that is made from one of these files, so a change to a parent checks its children. The package around a
 * file counts as installed, which lets its authors check it.
 */
export function subjectsOf(files: string[], paths: Paths, { revisions, layerLists }: Store): Subject[] {
  const packages = new Packages(paths, files.map(real).flatMap(packageAround));
  const library = new Library(paths, revisions, () => undefined, packages);
  const entries = library.list(OWNER).map((entry) => ({ entry, files: filesOf(entry) }));
  const lists = layerLists.read(OWNER);

  const subjects = files.flatMap((file): Subject[] => {
    const known = (diagnostics: Diagnostic[]): Subject => ({ selector: file, resolution: { diagnostics } });
    const list = lists.find((it) => existsSync(file) && real(it.file) === real(file));
    if (list)
      return [known(layerDiagnostics(list, library)), ...layersOf(list, library.entries).flatMap((it) => it ?? [])];
    const users = entries.flatMap((it) => (it.files.includes(real(file)) ? it.entry : []));
    const problems = library.folderDiagnostics(["project", "global"]).filter((it) => it.file === real(file));
    if (problems.length) return [known(problems), ...users];
    if (users.length) return users;
    if (!existsSync(file))
      return [known([{ level: "error", code: "no-file", message: "There is no such file.", file }])];
    if (!/\.json$/i.test(file))
      return [known([{ level: "advice", code: "unused-file", message: "No stack uses this file.", file }])];
    const folder = { dir: dirname(file), scope: "project", legacy: false } as const;
    const resolution = library.resolveDraft({ selector: file, folder, version: StackVersion.read(file) });
    return [{ selector: file, resolution }];
  });
  return [...new Set(subjects)];
}
