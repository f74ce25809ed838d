import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Scope } from "../../../shared/selector.ts";
import { moduleFolders, namesIn, type Paths } from "../../lifecycle/paths.ts";

const EXTENSIONS = ["ts", "js", "mjs", "cjs"];

/** A scope's modules, in loading order. */
export function moduleFiles(paths: Paths, scope: Scope): string[] {
  return moduleFolders(paths, scope).flatMap(modulesIn);
}

/** A folder's script files, and the index of each subfolder. */
function modulesIn(dir: string): string[] {
  return namesIn(dir).flatMap((name) => {
    const path = join(dir, name);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      return EXTENSIONS.map((extension) => join(path, `index.${extension}`)).find((index) => existsSync(index)) ?? [];
    }
    return EXTENSIONS.some((extension) => name.endsWith(`.${extension}`)) && !name.endsWith(".d.ts") ? path : [];
  });
}
