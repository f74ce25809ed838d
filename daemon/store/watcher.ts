import { unwatchFile, watchFile } from "node:fs";
import { basename } from "node:path";
import { watch } from "chokidar";
import { errorText } from "../../shared/errors.ts";
import { log } from "../lifecycle/log.ts";
import { configFiles, isInside, moduleFolders, type Paths } from "../lifecycle/paths.ts";
import type { Library } from "./library.ts";

const SETTLE_MS = 40;
const POLLING = { interval: 250, persistent: false };

/** Turns changes on disk into live updates. No request depends on it: the library checks the files itself. */
export function watchFiles(
  paths: Paths,
  library: Library,
  onConfigChange: () => void,
  onModuleChange: () => void,
): void {
  const modules = [...moduleFolders(paths, "global"), ...moduleFolders(paths, "project")];
  const folders = [...paths.stackFolders.map(({ dir }) => dir), ...modules];
  const matters = (path: string): boolean =>
    basename(path) !== "node_modules" && folders.some((dir) => isInside(dir, path) || isInside(path, dir));
  const report = (error: unknown): void => log(`Watching files failed: ${errorText(error)}`);
  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(
      () =>
        void Promise.resolve()
          .then(() => library.refresh())
          .catch(report),
      SETTLE_MS,
    );
  };

  // Files that stacks name may lie anywhere, behind links or in folders that do not exist yet. Polling copes with all that.
  for (const { file } of configFiles(paths, true)) watchFile(file, POLLING, onConfigChange);
  const polled = new Set<string>();
  library.onLooseFiles = (files) => {
    for (const file of polled) if (!files.includes(file) && polled.delete(file)) unwatchFile(file);
    for (const file of files.filter((it) => !polled.has(it))) {
      polled.add(file);
      watchFile(file, POLLING, refreshSoon);
    }
  };

  // Watching from the project's root survives a `.pi` that is deleted and made again.
  watch([paths.project, ...paths.forgeFolders.global], {
    ignoreInitial: true,
    depth: 6,
    ignored: (path) => !matters(path),
  })
    .on("error", report)
    .on("all", (event, path) => {
      if (modules.some((dir) => isInside(dir, path))) {
        if (!event.endsWith("Dir")) onModuleChange();
        return;
      }
      library.invalidate(path);
      refreshSoon();
    });
}
