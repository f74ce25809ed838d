import type { Trust } from "../shared/pi-protocol.ts";
import type { Host } from "./host.ts";

/** Files that appear after Pi has started were never put to the user, so the first look at a folder stands. */
const piAskedAbout = new Map<string, boolean>();

/** Pi trusts a folder unasked when it holds nothing of Pi's own. That is enough for stacks, and not for code. */
export function trustOf({ ctx, lib: { agent } }: Host): Trust {
  if (!piAskedAbout.has(ctx.cwd)) piAskedAbout.set(ctx.cwd, agent.hasTrustRequiringProjectResources(ctx.cwd));
  if (!ctx.isProjectTrusted()) return "none";
  const decided =
    piAskedAbout.get(ctx.cwd) ||
    agent.parseArgs(process.argv.slice(2)).projectTrustOverride ||
    new agent.ProjectTrustStore(agent.getAgentDir()).get(ctx.cwd);
  return decided ? "code" : "stacks";
}
