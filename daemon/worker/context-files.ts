import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Facts } from "../../shared/facts.ts";
import type { Paths } from "../lifecycle/paths.ts";

/** Pi takes the first of these that a folder has. */
const NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

function foldersDownTo(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [...foldersDownTo(dirname(dir)), dir];
}

function read(path: string): { real: string; path: string; content: string }[] {
  try {
    if (!statSync(path).isFile()) return [];
    return [{ real: realpathSync.native(path), path, content: new TextDecoder().decode(readFileSync(path)) }];
  } catch {
    return [];
  }
}

/** The instruction files that a Pi started in the project's folder would read, for a preview with no Pi. */
export function contextFilesOf({ agent, project }: Paths): Facts["contextFiles"] {
  const files = [agent, ...foldersDownTo(project)].flatMap(
    (dir) => NAMES.flatMap((name) => read(join(dir, name)))[0] ?? [],
  );
  return files
    .filter((file) => files.find(({ real }) => real === file.real) === file)
    .map(({ path, content }) => ({ path, content }));
}
