import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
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
  /** Where each scope's new files go: `.pi/forge` in the project and, unless it was moved, in the home folder. */
  forge: Record<Scope, string>;
  /** All such folders that are read, in order of precedence. */
  forgeFolders: Record<Scope, string[]>;
  /** In order of precedence. */
  stackFolders: StackFolder[];
  /** The daemon's private folder for this project. */
  state: string;
  /** Where that is when neither Pi's folder nor the state folder is moved. Older builds knew no other place. */
  homeState: string;
  log: string;
}

const FOLDER_VARIABLES = ["PI_CODING_AGENT_DIR", "PI_FORGE_GLOBAL_DIR", "PI_FORGE_STATE_DIR"] as const;

/** The variables that move folders, as absolute paths, so that they mean the same in the daemon. */
export function movedFolders(): Partial<Record<(typeof FOLDER_VARIABLES)[number], string>> {
  return Object.fromEntries(
    FOLDER_VARIABLES.flatMap((name) => (process.env[name] ? [[name, resolve(expandHome(process.env[name]))]] : [])),
  );
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

function userFolders(): { globals: string[]; global: string; states: string; homeGlobal: string; homeStates: string } {
  const { PI_CODING_AGENT_DIR: agent, PI_FORGE_GLOBAL_DIR: named, PI_FORGE_STATE_DIR: states } = movedFolders();
  const home = join(homedir(), ".pi");
  const base = agent && agent !== join(home, "agent") ? agent : home;
  const [global, homeGlobal] = [named ?? join(base, "forge"), named ?? join(home, "forge")];
  return {
    global,
    // What users stored before they moved Pi's folder stays in sight.
    globals: [...new Set([global, homeGlobal])],
    states: states ?? join(base, "forge-state"),
    homeGlobal,
    homeStates: join(home, "forge-state"),
  };
}

/** The paths of the project that `cwd` lies in. */
export function pathsFor(cwd: string): Paths {
  return projectPaths(findProject(cwd, userFolders().globals));
}

/** A daemon is told its `state` folder, since that is where its launcher will look for it. */
export function projectPaths(project: string, state?: string): Paths {
  const { global, globals, states, homeGlobal, homeStates } = userFolders();
  const forge = { project: join(project, ".pi", "forge"), global };
  // In the home folder, the project's folder is the global one.
  const forgeFolders = { project: globals.includes(forge.project) ? [] : [forge.project], global: globals };
  const stacksOf = (scope: Scope): StackFolder[] =>
    forgeFolders[scope].map((dir) => ({ dir: join(dir, "prompt-stacks"), scope, legacy: false }));
  const legacy: StackFolder = { dir: join(project, ".pi", "prompt-stacks"), scope: "project", legacy: true };
  state ??= join(states, stateName(project, global));
  return {
    project,
    forge,
    forgeFolders,
    stackFolders: [...stacksOf("project"), legacy, ...stacksOf("global")],
    state,
    homeState: join(homeStates, stateName(project, homeGlobal)),
    log: join(state, "daemon.log"),
  };
}

function stateName(project: string, global: string): string {
  const key = createHash("sha256").update(`${project}\0${global}`).digest("hex").slice(0, 16);
  return `${basename(project).replace(/\W/g, "").slice(0, 24)}-${key}`;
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

export function moduleFolders(paths: Paths, scope: Scope): string[] {
  return paths.forgeFolders[scope].map((dir) => join(dir, "extensions"));
}

export function isInside(dir: string, path: string): boolean {
  const route = relative(dir, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
