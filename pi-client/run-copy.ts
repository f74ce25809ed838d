/** How the extension behaves in a Pi that `pi-forge run` has started in a copy of a project. */
import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isInside } from "../daemon/client/index.ts";
import { RUN_VARIABLE, type RunCopy } from "../shared/pi-protocol.ts";
import { piArguments, type PiLibrary } from "./host.ts";

const run = JSON.parse(process.env[RUN_VARIABLE] ?? "null") as RunCopy | null;

/** The folder whose trust counts for this one: itself, unless it lies in a run's copy. */
export function originalOf(folder: string): string {
  return run && isInside(run.copy, folder) ? join(run.original, relative(run.copy, folder)) : folder;
}

/** A run brings its own pi-forge, so one that is installed stands back. A Pi that the model starts has only that one. */
export function isSuperseded(lib: PiLibrary): boolean {
  if (!run || !piArguments(lib).extensions?.includes(run.extension)) return false;
  return realpathSync(join(run.extension, "..")) !== realpathSync(import.meta.dirname);
}

/** Pi has no decision about a temporary folder, so it gets the one about the original. */
export function lendTrust(pi: ExtensionAPI, { agent }: PiLibrary): void {
  if (!run) return;
  pi.on("project_trust", ({ cwd }) => {
    const [original, agentDir] = [originalOf(cwd), agent.getAgentDir()];
    const settings = agent.SettingsManager.create(original, agentDir, { projectTrusted: false });
    const saved = new agent.ProjectTrustStore(agentDir).get(original);
    return { trusted: (saved ?? settings.getDefaultProjectTrust() === "always") ? "yes" : "no" };
  });
}
