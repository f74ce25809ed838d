import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { ForgeError } from "../../shared/errors.ts";
import { isInside } from "../lifecycle/paths.ts";
import { git, runChild } from "./child.ts";

const LARGE = { files: 1000, bytes: 50 * 1024 * 1024 };
/** What leads from a repository to other work trees, or acts outside it. */
const UNCOPIED_GIT = /^(objects|worktrees|modules|hooks|lfs|commondir|gitdir|config(\.worktree)?|.*\.lock)$/;
const COPIED_SETTING = /^(core|user|extensions)\.(?!worktree|bare|hookspath|fsmonitor|partialclone)(\w+)\n(.*)$/s;

/** An object file for each of the project's would be slow to write and to remove. */
const INTO_ONE_PACK = ["core.bigFileThreshold=1", "core.compression=0", "core.fsync=none"].flatMap((it) => ["-c", it]);

/** The project as it stood when the runs began, so that all start alike while the user works on. */
export interface Snapshot {
  /** The folder that it was taken of: the project's repository, or else the project. */
  original: string;
  leftOut: string[];
  copyTo(folder: string): Promise<void>;
  /** Notes how a copy stands. The result writes what has changed since into a file, as a patch. */
  watch(copy: string): Promise<(patch: string) => Promise<void>>;
}

/** A link to something in `from` leads to that thing's copy, so that no write through it reaches the original. */
async function copyTree(
  from: string,
  to: string,
  signal: AbortSignal,
  skips?: (path: string) => boolean,
): Promise<void> {
  const copyFolder = async (folder: string): Promise<void> => {
    await breathe();
    signal.throwIfAborted();
    fs.mkdirSync(join(to, relative(from, folder)), { recursive: true });
    for (const name of fs.readdirSync(folder)) {
      const source = join(folder, name);
      const target = join(to, relative(from, source));
      const stats = skips?.(source) ? undefined : fs.lstatSync(source, { throwIfNoEntry: false });
      if (stats?.isDirectory()) await copyFolder(source);
      else if (stats?.isSymbolicLink()) fs.symlinkSync(linkText(source, from), target);
      else if (stats?.isFile()) {
        fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
        fs.utimesSync(target, stats.atime, stats.mtime);
      }
    }
  };
  await copyFolder(from);
}

function linkText(link: string, root: string): string {
  const named = resolve(dirname(link), fs.readlinkSync(link));
  const target = isInside(root, named) || !fs.existsSync(named) ? named : fs.realpathSync(named);
  return isInside(root, target) ? relative(dirname(link), target) || "." : target;
}

function isLarge(folder: string): boolean {
  let [files, bytes] = [0, 0];
  const exceeds = (path: string): boolean => {
    const stats = fs.lstatSync(path);
    if (stats.isDirectory()) return fs.readdirSync(path).some((name) => exceeds(join(path, name)));
    return ++files > LARGE.files || (bytes += stats.size) > LARGE.bytes;
  };
  try {
    return exceeds(folder);
  } catch {
    // Such as a database's folder that a container owns.
    return true;
  }
}

/** Other ignored things are copied, since stacks read `.env`, personal settings and notes. */
async function largeIgnoredFolders(root: string, signal: AbortSignal): Promise<string[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal"];
  const status = await git(args, { cwd: root, signal, env: { GIT_OPTIONAL_LOCKS: "0" } });
  const folders = status.split("\0").flatMap((line) => /^!! (.+)\/$/s.exec(line)?.[1] ?? []);
  return folders.filter((folder) => !folder.split(sep).includes(".pi") && isLarge(join(root, folder)));
}

/** History, branches and the index, with no remote and no way back to the user's repository. */
async function copyRepository(root: string, to: string, objects: string, signal: AbortSignal): Promise<void> {
  const ask = (...args: string[]): Promise<string> => git(args, { cwd: root, signal });
  const [common = "", own = ""] = (await ask("rev-parse", "--git-common-dir", "--git-dir")).split("\n");
  for (const folder of new Set([resolve(root, common), resolve(root, own)])) {
    await copyTree(folder, to, signal, (path) => UNCOPIED_GIT.test(relative(folder, path)));
  }
  // All copies share one copy of the objects. Git would touch the user's own if it borrowed those.
  await copyTree(resolve(root, common, "objects"), objects, signal);
  fs.mkdirSync(join(to, "objects", "info"), { recursive: true });
  fs.writeFileSync(join(to, "objects", "info", "alternates"), `${objects}\n`);
  const settings = (await ask("config", "--local", "--list", "-z")).split("\0").map((entry) => {
    const [, section, key, value] = COPIED_SETTING.exec(entry) ?? [];
    return section ? `[${section}]\n\t${key} = ${JSON.stringify(value)}\n` : "";
  });
  fs.writeFileSync(join(to, "config"), settings.join(""));
}

function repositoryAround(folder: string): string | undefined {
  // A repository of dotfiles is no project's.
  if (isInside(folder, fs.realpathSync(homedir()))) return undefined;
  return fs.existsSync(join(folder, ".git")) ? folder : repositoryAround(dirname(folder));
}

export async function takeSnapshot(project: string, scratch: string, signal: AbortSignal): Promise<Snapshot> {
  if (isInside(project, fs.realpathSync(homedir())))
    throw new ForgeError(
      "BAD_REQUEST",
      `A run would copy all of ${project}. Start it in a project, or name one with --cwd.`,
    );
  const repository = repositoryAround(project);
  const original = repository ?? project;
  const large = repository ? await largeIgnoredFolders(repository, signal) : [];
  const leftOut = large.filter((folder) => !isInside(join(original, folder), project));
  const skipped = new Set([scratch, ...leftOut.map((folder) => join(original, folder))]);
  const files = join(scratch, "files");
  await copyTree(original, files, signal, (path) => basename(path) === ".git" || skipped.has(path));
  if (repository) await copyRepository(repository, join(files, ".git"), join(scratch, "objects"), signal);

  // Changes are found with a repository of our own, whatever the model commits or resets in the copy's.
  const changes = join(scratch, "changes.git");
  await git(["init", "--quiet", "--bare", "--template=", changes], { cwd: scratch, signal });
  const watch: Snapshot["watch"] = async (copy) => {
    const options = {
      cwd: copy,
      signal,
      env: { GIT_DIR: changes, GIT_WORK_TREE: copy, GIT_INDEX_FILE: `${copy}.index` },
    };
    const record = async (): Promise<string> => {
      // A file that git cannot add, such as an empty repository, is only missing from the patch.
      await runChild("git", [...INTO_ONE_PACK, "add", "--all", "--ignore-errors"], options);
      return (await git(["write-tree"], options)).trim();
    };
    const trackedAnyway = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    const input = repository && (await git(trackedAnyway, { cwd: copy, signal }));
    if (input) await runChild("git", ["update-index", "--add", "--remove", "-z", "--stdin"], { ...options, input });
    const before = await record();
    return async (patch) => {
      const compare = ["diff-tree", "-p", "--binary", `--output=${patch}`, before, await record()];
      await git(["-c", "core.quotePath=false", ...compare], options);
    };
  };
  return { original, leftOut, copyTo: (folder) => copyTree(files, folder, signal), watch };
}
