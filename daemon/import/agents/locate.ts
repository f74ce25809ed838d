import { existsSync, globSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { isInside } from "../../lifecycle/paths.ts";
import { readBytes, realLocation } from "../../store/files.ts";
import type { Source } from "./read.ts";

const USUAL_PLACES = [
  ".claude/{agents,output-styles,rules}/**/*.md",
  ".cursor/rules/**/*.{md,mdc}",
  ".github/{agents,instructions}/**/*.md",
  ".github/copilot-instructions.md",
  ".opencode/{agent,agents,mode,modes}/**/*.md",
  ".pi/agents/*.md",
  "{.cursorrules,opencode.json,opencode.jsonc}",
];

export function isProjectFile(project: string, file: string): boolean {
  return isAbsolute(file) && existsSync(file) && isInside(realLocation(project), realLocation(file));
}

/** A browser does not say where a file lies. So it is looked for, by its name and bytes, where the tools keep theirs. */
export function withPlaces(project: string, sources: Source[]): Source[] {
  if (sources.every(({ path }) => isAbsolute(path))) return sources;
  const known = Map.groupBy(globSync(USUAL_PLACES, { cwd: project }), (path) => basename(path));
  return sources.map(({ path, data }) => {
    const twin = known
      .get(basename(path))
      ?.map((candidate) => join(project, candidate).replaceAll("\\", "/"))
      .find(
        (file) =>
          file.endsWith(`/${path}`) && isProjectFile(project, file) && readBytes(file).toString("base64") === data,
      );
    return { path: twin ?? path, data };
  });
}
