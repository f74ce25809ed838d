import { PROTOCOL } from "../../shared/pi-protocol.ts";
import { compareVersions } from "../../shared/versions.ts";

/** Filled in by the bundler. */
declare const __BUILD__: { version: string; builtAt: number };

export interface Build {
  version: string;
  builtAt: number;
  protocol: number;
}

export const BUILD: Build = { ...__BUILD__, protocol: PROTOCOL };

/** A git install changes without a new version number, so the time of the build breaks ties. */
export function isNewer(a: Build, b: Build): boolean {
  return (compareVersions(a.version, b.version) || a.builtAt - b.builtAt) > 0;
}
