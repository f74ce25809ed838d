import { copyFileSync, statSync, truncateSync } from "node:fs";
import type { Paths } from "./paths.ts";

const MAX_LOG_BYTES = 1024 * 1024;

/** The launcher points the daemon's output at the log file, so crashes and users' modules land there too. */
export function log(message: string): void {
  console.log(`${new Date().toISOString()} ${message}`);
}

export function capLog({ log: file }: Paths): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  copyFileSync(file, `${file}.old`);
  truncateSync(file);
}
