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
  /** It holds agent profiles. */
  profiles?: boolean;
  /** The package that offers it, and whether it is the project that has installed that. */
  package?: { root: string; inProject: boolean };
}

export interface Paths {
  project: string;
  /** Pi's own folder. */
  agent: string;
  /** Where each scope's new files go: `.pi/forge` in the project and, unless it was moved, in the home folder. Packages take none. */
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

export const PROFILE_FOLDER = "agent-profiles";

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

function userFolders(): {
  agent: string;
  globals: string[];
  global: string;
  states: string;
  homeGlobal: string;
  homeStates: string;
} {
  const { PI_CODING_AGENT_DIR: agent, PI_FORGE_GLOBAL_DIR: named, PI_FORGE_STATE_DIR: states } = movedFolders();
  const home = join(homedir(), ".pi");
  const base = agent && agent !== join(home, "agent") ? agent : home;
  const [global, homeGlobal] = [named ?? join(base, "forge"), named ?? join(home, "forge")];
  return {
    agent: agent ?? join(home, "agent"),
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
  const { agent, global, globals, states, homeGlobal, homeStates } = userFolders();
  const forge = { project: join(project, ".pi", "forge"), global, package: "" };
  // In the home folder, the project's folder is the global one.
  const forgeFolders = {
    project: globals.includes(forge.project) ? [] : [forge.project],
    global: globals,
    package: [],
  };
  const stacksOf = (scope: Scope): StackFolder[] =>
    forgeFolders[scope].map((dir) => ({ dir: join(dir, "prompt-stacks"), scope, legacy: false }));
  const profilesOf = (scope: Scope): StackFolder[] =>
    forgeFolders[scope].map((dir) => ({ dir: join(dir, PROFILE_FOLDER), scope, legacy: false, profiles: true }));
  const legacy: StackFolder = { dir: join(project, ".pi", "prompt-stacks"), scope: "project", legacy: true };
  state ??= join(states, stateName(project, global));
  return {
    project,
    agent,
    forge,
    forgeFolders,
    stackFolders: [
      ...stacksOf("project"),
      legacy,
      ...stacksOf("global"),
      ...profilesOf("project"),
      ...profilesOf("global"),
    ],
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

/** Who has chosen a layer: the project's team, this user for this project, or this user for all projects. */
export const LAYER_OWNERS = ["team", "me", "global"] as const;
export type LayerOwner = (typeof LAYER_OWNERS)[number];

export interface ConfigFile {
  file: string;
  owner: LayerOwner;
}

export function configFiles({ forgeFolders }: Paths, trusted: boolean): ConfigFile[] {
  const inProject = (trusted ? forgeFolders.project : []).flatMap((dir): ConfigFile[] => [
    { file: join(dir, "config.json"), owner: "team" },
    { file: join(dir, "config.local.json"), owner: "me" },
  ]);
  return [
    ...inProject,
    ...forgeFolders.global.map((dir) => ({ file: join(dir, "config.json"), owner: "global" as const })),
  ];
}

export function isInside(dir: string, path: string): boolean {
  const route = relative(dir, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
