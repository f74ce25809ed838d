import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import type { Scope } from "../../shared/selector.ts";
import { findProject } from "./project.ts";

export interface StackFolder {
  dir: string;
  scope: Scope;
  legacy: boolean;
}

export interface Paths {
  project: string;
  /** `.pi/forge` in the project and in the home folder. */
  forge: Record<Scope, string>;
  /** In order of precedence. */
  stackFolders: StackFolder[];
  /** The daemon's private folder for this project. */
  state: string;
  log: string;
}

function globalFolder(): string {
  return resolve(process.env.PI_FORGE_GLOBAL_DIR || join(homedir(), ".pi", "forge"));
}

/** The paths of the project that `cwd` lies in. */
export function pathsFor(cwd: string): Paths {
  return projectPaths(findProject(cwd, globalFolder()));
}

export function projectPaths(project: string): Paths {
  const forge = { project: join(project, ".pi", "forge"), global: globalFolder() };
  const key = createHash("sha256").update(`${project}\0${forge.global}`).digest("hex").slice(0, 16);
  const state = join(homedir(), ".pi", "forge-state", `${basename(project).replace(/\W/g, "").slice(0, 24)}-${key}`);
  const stackFolders: StackFolder[] = [
    { dir: join(forge.project, "prompt-stacks"), scope: "project", legacy: false },
    { dir: join(project, ".pi", "prompt-stacks"), scope: "project", legacy: true },
    { dir: join(forge.global, "prompt-stacks"), scope: "global", legacy: false },
  ];
  // In the home folder, the project's stack folder is the global one.
  if (forge.project === forge.global) stackFolders.shift();
  return { project, forge, stackFolders, state, log: join(state, "daemon.log") };
}

export function prepareStateFolder({ state }: Paths): void {
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const { uid, mode } = statSync(state);
  if (process.getuid && (uid !== process.getuid() || mode & 0o077)) {
    throw new ForgeError(
      "FORBIDDEN",
      `${state} holds the daemon's token, so it must be yours alone. Set its mode to 700.`,
    );
  }
}

/** The sorted names in a folder that need not exist, without dotfiles. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir)
      .filter((name) => !name.startsWith("."))
      .sort();
  } catch (error) {
    if (ownValue(error, "code") === "ENOENT" || ownValue(error, "code") === "ENOTDIR") return [];
    throw error;
  }
}

export function stackFileNames(dir: string): string[] {
  return statSync(dir, { throwIfNoEntry: false }) ? namesIn(dir).filter((name) => /\.json$/i.test(name)) : [];
}

export function moduleFolder(paths: Paths, scope: Scope): string {
  return join(paths.forge[scope], "extensions");
}

export function isInside(dir: string, path: string): boolean {
  const route = relative(dir, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
