import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../lifecycle/paths.ts";

const EXTENSIONS = ["ts", "js", "mjs", "cjs"];

/** The modules in a folder, in loading order: its script files, and the index of each subfolder. */
export function moduleFiles(dir: string): string[] {
  return namesIn(dir).flatMap((name) => {
    const path = join(dir, name);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      return EXTENSIONS.map((extension) => join(path, `index.${extension}`)).find((index) => existsSync(index)) ?? [];
    }
    return EXTENSIONS.some((extension) => name.endsWith(`.${extension}`)) && !name.endsWith(".d.ts") ? path : [];
  });
}
