import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ownValue } from "../../shared/json.ts";
import type { Paths } from "./paths.ts";

const SQLITE_BUSY = 5;

/**
 * Takes the project's daemon lock, and returns what releases it. An open write transaction is a lock that the system
 * holds: it lasts through sleep and SIGSTOP, and ends with the process.
 */
export function takeLock(paths: Paths): (() => void) | undefined {
  const database = new DatabaseSync(join(paths.state, "daemon.lock"));
  try {
    database.exec("BEGIN IMMEDIATE");
    return () => database.close();
  } catch (error) {
    database.close();
    if (ownValue(error, "errcode") === SQLITE_BUSY) return undefined;
    throw error;
  }
}
