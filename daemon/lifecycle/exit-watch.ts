import { statSync } from "node:fs";
import { errorText } from "../../shared/errors.ts";
import { capLog, log } from "./log.ts";
import type { Paths } from "./paths.ts";
import { readRecord } from "./record.ts";

const CHECK_MS = 1000;
const IDLE_SECONDS = 600;

/** Counts open calls. An attached Pi or an open editor holds one for as long as it lives. */
export class Activity {
  private open = 0;
  private lastAt = Date.now();

  begin(): () => void {
    this.open++;
    return () => {
      this.open--;
      this.lastAt = Date.now();
    };
  }

  idleSeconds(): number {
    return this.open ? 0 : (Date.now() - this.lastAt) / 1000;
  }
}

/** Changes when a package is removed or replaced, and not when it is merely linked elsewhere. */
function identityOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** Checks every second whether the daemon should go. Returns the check, which says whether it goes. */
export function watchForExit(
  paths: Paths,
  instance: string,
  activity: Activity,
  exit: (reason: string) => void,
): () => boolean {
  const idleLimit = Number(process.env.PI_FORGE_IDLE_SECONDS) || IDLE_SECONDS;
  const project = statSync(paths.project).ino;
  const program = identityOf(import.meta.filename);
  const reasonToExit = (): string | undefined => {
    if (activity.idleSeconds() > idleLimit) return "no client is left";
    if (statSync(paths.project, { throwIfNoEntry: false })?.ino !== project) return "the project is gone";
    // It could start no worker, and as the newer build it would keep the installed one out.
    if (identityOf(import.meta.filename) !== program) return "its package was removed or replaced";
    // Without its record nobody can find this daemon, and its lock would keep a new one out.
    return readRecord(paths)?.instance === instance ? undefined : "its record is gone";
  };
  const check = (): boolean => {
    try {
      const reason = reasonToExit();
      if (reason) exit(reason);
      else capLog(paths);
      return reason !== undefined;
    } catch (error) {
      log(`The exit check failed: ${errorText(error)}`);
      return false;
    }
  };
  setInterval(check, CHECK_MS);
  return check;
}
