import { cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorText, ForgeError } from "../../shared/errors.ts";
import type { Paths } from "./paths.ts";

export const STATE_REMEDY = "Set PI_FORGE_STATE_DIR to a folder on this machine that you can write to.";

/** What a state folder holds that cannot be made again. */
const KEPT = ["remembered.json", "revisions"];

/** The client does this before a launch, since a daemon that cannot write has no log to say so in. */
export function prepareStateFolder({ state, homeState }: Paths): void {
  const probe = join(state, `.probe-${process.pid}`);
  try {
    const isNew = mkdirSync(state, { recursive: true, mode: 0o700 }) !== undefined;
    writeFileSync(probe, "A full disk still takes an empty file.");
    rmSync(probe);
    for (const name of isNew ? KEPT : []) {
      if (existsSync(join(homeState, name))) cpSync(join(homeState, name), join(state, name), { recursive: true });
    }
  } catch (error) {
    if (existsSync(probe)) rmSync(probe);
    const message = `The daemon's state folder ${state} cannot be written: ${errorText(error)}. ${STATE_REMEDY}`;
    throw new ForgeError("SERVICE_UNAVAILABLE", message);
  }
  const { uid, mode } = statSync(state);
  if (process.getuid && (uid !== process.getuid() || mode & 0o077)) {
    const remedy = "Set its mode to 700, or name another folder with PI_FORGE_STATE_DIR.";
    throw new ForgeError("FORBIDDEN", `${state} holds the daemon's token, so it must be yours alone. ${remedy}`);
  }
}
