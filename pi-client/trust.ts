import { realpathSync } from "node:fs";
import type { Trust } from "../shared/pi-protocol.ts";
import { type Host, piArguments } from "./host.ts";
import { originalOf } from "./run-copy.ts";

/** Files that appear after Pi has started were never put to the user, so the first look at a folder stands. */
const needsDecision = new Map<string, boolean>();

/**
 * Pi trusts a folder unasked when it holds nothing of Pi's own. That is enough for stacks, and not for code.
 * Pi decides only about its cwd, so for a project above that, and for the original of a run's copy, its rules are applied here.
 */
export function trustOf({ pi, ctx, lib }: Host, folder: string): Trust {
  const [project, cwd] = [originalOf(folder), originalOf(ctx.cwd)];
  const { hasTrustRequiringProjectResources, ProjectTrustStore, getAgentDir } = lib.agent;
  if (!needsDecision.has(project)) needsDecision.set(project, hasTrustRequiringProjectResources(project));
  const flag = piArguments(lib).projectTrustOverride;
  if (flag !== undefined) return flag ? "code" : "none";

  const decisions = new ProjectTrustStore(getAgentDir());
  const isInSubfolder = realpathSync.native(ctx.cwd) !== folder;
  if (!ctx.isProjectTrusted()) {
    const isAboutSubfolder =
      isInSubfolder && (decisions.get(cwd) === false || hasTrustRequiringProjectResources(ctx.cwd));
    if (!isAboutSubfolder) return "none";
  }
  if (needsDecision.get(project) && !isInSubfolder && project === folder) return "code";
  const saved = decisions.get(project);
  if (saved !== null) return saved ? "code" : "none";
  const { defaultProjectTrust } = pi.getSettings();
  if (needsDecision.get(project)) return defaultProjectTrust === "always" ? "code" : "none";
  return defaultProjectTrust === "never" ? "none" : "stacks";
}
