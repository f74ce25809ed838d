import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../shared/json.ts";
import type { Paths } from "./paths.ts";

/** How to reach a daemon. It may be stale: only an answer with the same `instance` proves that one is alive. */
export interface DaemonRecord {
  pid: number;
  port: number;
  token: string;
  instance: string;
}

export function recordFile(paths: Pick<Paths, "state">): string {
  return join(paths.state, "daemon.json");
}

export function readRecord(paths: Pick<Paths, "state">): DaemonRecord | undefined {
  try {
    const record: unknown = JSON.parse(readFileSync(recordFile(paths), "utf8"));
    if (!isRecord(record)) return undefined;
    const { pid, port, token, instance } = record;
    const whole =
      typeof pid === "number" && typeof port === "number" && typeof token === "string" && typeof instance === "string";
    return whole ? { pid, port, token, instance } : undefined;
  } catch {
    return undefined;
  }
}
