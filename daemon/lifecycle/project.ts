import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";

/** The nearest folder with stacks or modules of its own, up to the git root and below the home folder. Else `cwd`. */
export function findProject(cwd: string, globalFolders: string[]): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new ForgeError("NOT_FOUND", `${cwd} is not a folder.`);
  const start = realpathSync.native(cwd);
  const folders = foldersBelow(realPath(homedir()), start);
  const gitRoot = folders.findIndex((dir) => existsSync(join(dir, ".git")));
  const candidates = gitRoot < 0 ? folders : folders.slice(0, gitRoot + 1);
  // Outside a repository the way up leads through shared folders such as /tmp, where anyone can leave a stack.
  const isSafe = (dir: string): boolean => gitRoot >= 0 || dir === start || isOwn(dir);
  const isGlobal = (dir: string): boolean => globalFolders.map(realPath).includes(realPath(join(dir, ".pi", "forge")));
  return candidates.find((dir) => isMarked(dir) && isSafe(dir) && !isGlobal(dir)) ?? start;
}

/** `dir` and the folders above it, nearest first. */
function foldersBelow(home: string, dir: string): string[] {
  if (dir === home) return [];
  return dirname(dir) === dir ? [dir] : [dir, ...foldersBelow(home, dirname(dir))];
}

/** A link that leads nowhere counts too, so that it is reported and not passed over. */
function isMarked(dir: string): boolean {
  return ["forge", "prompt-stacks"].some((name) => {
    const path = join(dir, ".pi", name);
    return existsSync(path) || isDeadLink(path);
  });
}

/** Whether `path`, or a folder on the way to it, is a link that leads nowhere. */
export function isDeadLink(path: string): boolean {
  if (existsSync(path)) return false;
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return dirname(path) !== path && isDeadLink(dirname(path));
  }
}

function isOwn(dir: string): boolean {
  return !process.getuid || lstatSync(join(dir, ".pi")).uid === process.getuid();
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
