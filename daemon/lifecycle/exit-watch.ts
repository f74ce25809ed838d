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

export function watchForExit(paths: Paths, instance: string, activity: Activity, exit: (reason: string) => void): void {
  const idleLimit = Number(process.env.PI_FORGE_IDLE_SECONDS) || IDLE_SECONDS;
  const project = statSync(paths.project).ino;
  setInterval(() => {
    try {
      if (activity.idleSeconds() > idleLimit) exit("no client is left");
      else if (statSync(paths.project, { throwIfNoEntry: false })?.ino !== project) exit("the project is gone");
      // Without its record nobody can find this daemon, and its lock would keep a new one out.
      else if (readRecord(paths)?.instance !== instance) exit("its record is gone");
      else capLog(paths);
    } catch (error) {
      log(`The exit check failed: ${errorText(error)}`);
    }
  }, CHECK_MS);
}
