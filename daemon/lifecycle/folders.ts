/** What the stack and module folders hold, as far as that shows without a daemon. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import { errorText } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import type { Scope } from "../../shared/selector.ts";
import { type ConfigFile, configFiles, moduleFolders, namesIn, type Paths, stackFileNames } from "./paths.ts";
import { isDeadLink } from "./project.ts";

const SUBFOLDER_DEPTH = 3;

/** The names of a folder's stack files, or why nobody can tell whether it has any. */
export function listStackFolder(dir: string): { names: string[]; error?: Diagnostic } {
  const unreadable = (cause: string): ReturnType<typeof listStackFolder> => ({
    names: [],
    error: { level: "error", code: "unreadable-folder", message: `The stack folder ${dir} ${cause}`, file: dir },
  });
  try {
    const names = stackFileNames(dir);
    return !names.length && isDeadLink(dir)
      ? unreadable("is behind a link that leads nowhere. Mend the link, or remove it.")
      : { names };
  } catch (error) {
    return unreadable(`cannot be read: ${errorText(error)}`);
  }
}

function subfoldersOf(dir: string): string[] {
  if (!existsSync(dir)) return [];
  try {
    return readdirSync(dir, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
      .map(({ name }) => join(dir, name));
  } catch {
    return [];
  }
}

function firstJsonUnder(dir: string, depth = SUBFOLDER_DEPTH): string | undefined {
  const [name] = listStackFolder(dir).names;
  if (name) return join(dir, name);
  return depth > 1 ? subfoldersOf(dir).flatMap((inner) => firstJsonUnder(inner, depth - 1) ?? [])[0] : undefined;
}

/** Folders that cannot be read, and files that lie where nothing reads them. */
export function folderDiagnostics({ stackFolders, forgeFolders }: Paths, scope: Scope): Diagnostic[] {
  const inStackFolders = stackFolders.flatMap(({ dir, scope: own }): Diagnostic[] => {
    if (own !== scope) return [];
    const { error } = listStackFolder(dir);
    if (error) return [error];
    return subfoldersOf(dir)
      .flatMap((subfolder) => firstJsonUnder(subfolder) ?? [])
      .map((file) => {
        const message = `Stacks in subfolders are not read. Move ${relative(dir, file)} up into ${dir}, or start the subfolder's name with a dot to set it aside.`;
        return { level: "warning", code: "stack-in-subfolder", message, file };
      });
  });
  const capabilities = forgeFolders[scope].flatMap((forge): Diagnostic[] => {
    const dir = join(forge, "capabilities");
    const file = firstJsonUnder(dir);
    const message = `The files in ${dir} have no effect. Put their limits in a stack's "tools" and "skills", and remove them.`;
    return file ? [{ level: "warning", code: "no-effect", message, file }] : [];
  });
  return [...inStackFolders, ...capabilities];
}

/** False only if it is certain that the scope has none, and nothing to warn of. */
function mayHaveStacks(paths: Paths, scope: Scope): boolean {
  const hasFiles = paths.stackFolders.some(({ dir, scope: own }) => own === scope && listStackFolder(dir).names.length);
  return hasFiles || folderDiagnostics(paths, scope).length > 0;
}

/** False only if it is certain that no config file names a layer. */
export function mayHaveLayers(paths: Paths, trusted: boolean): boolean {
  return configFiles(paths, trusted).some(mayNameLayers);
}

function mayNameLayers({ file }: ConfigFile): boolean {
  if (!existsSync(file)) return isDeadLink(file);
  try {
    const errors: ParseError[] = [];
    const config: unknown = parse(new TextDecoder().decode(readFileSync(file)), errors, { allowTrailingComma: true });
    // A list under any other key may be a misspelt "always", which the daemon warns of.
    const namesSome = ([key, value]: [string, unknown]): boolean =>
      key !== "cycle" && JSON.stringify(value) !== "[]" && (Array.isArray(value) || /always/i.test(key));
    return errors.length > 0 || !isRecord(config) || Object.entries(config).some(namesSome);
  } catch {
    return true;
  }
}

/** Without a stack or a layer there is nothing for a daemon to do. */
export function hasStacks(paths: Paths, trusted: boolean): boolean {
  return (
    (trusted && mayHaveStacks(paths, "project")) || mayHaveStacks(paths, "global") || mayHaveLayers(paths, trusted)
  );
}

/** Whether there are stacks or layers that a Pi loses by not trusting the project. */
export function hasProjectStacks(paths: Paths): boolean {
  const configs = configFiles(paths, true).filter(({ owner }) => owner !== "global");
  return mayHaveStacks(paths, "project") || configs.some(mayNameLayers);
}

export function hasProjectModules(paths: Paths): boolean {
  return moduleFolders(paths, "project").some((dir) => namesIn(dir).length > 0);
}
