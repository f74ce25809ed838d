/** Clients pick other tools' agent and rule files by these names. The daemon tells them apart. */

export const MOST_AGENT_FILES = 2000;
export const SKIPPED_FOLDERS = ["node_modules", ".git"];

/** Several agents in one JSON file: Pi's presets, or OpenCode's configuration. */
export const AGENT_LIST = /(?:^|[\\/])(?:presets\.json|opencode\.jsonc?)$/i;

export function mayHoldAgents(path: string): boolean {
  return /\.(?:mdc?|cursorrules)$/i.test(path) || AGENT_LIST.test(path);
}
