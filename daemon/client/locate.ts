import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Scope } from "../../shared/selector.ts";
import { BUILD, type Build, isNewer } from "../lifecycle/build.ts";
import { namesIn, moduleFolder, type Paths, stackFileNames } from "../lifecycle/paths.ts";
import { type DaemonRecord, readRecord } from "../lifecycle/record.ts";
import { launchDaemon } from "./launch.ts";
import { type DaemonApi, Transport } from "./transport.ts";

const HELLO_MS = 2000;
const POLL_MS = 10;
const RELAUNCH_MS = 400;
const MAX_LAUNCHES = 6;

interface Found {
  record: DaemonRecord;
  build: Build;
}

async function callOnce<Result>(
  record: DaemonRecord,
  call: (api: DaemonApi) => Promise<Result>,
): Promise<Result | undefined> {
  const transport = new Transport(record);
  return call(transport.api)
    .catch(() => undefined)
    .finally(() => transport.close());
}

/**
 * The project's daemon, if one answers. Whoever else has its port or pid by now cannot know the instance id.
 * `onSilence` hears of a port that takes the call and says nothing, as a paused or hung daemon's does.
 */
export async function findDaemon(paths: Paths, onSilence?: (error: ForgeError) => void): Promise<Found | undefined> {
  const record = readRecord(paths);
  if (!record) return undefined;
  const limit = AbortSignal.timeout(HELLO_MS);
  const hello = await callOnce(record, (api) => api.daemon.hello.query(undefined, { signal: limit }));
  if (!hello && limit.aborted) {
    const message = `The daemon (pid ${record.pid}) does not answer. If that lasts, kill it; no stack or session is lost.`;
    onSilence?.(new ForgeError("SERVICE_UNAVAILABLE", message));
  }
  return hello?.instance === record.instance ? { record, build: hello.build } : undefined;
}

/** Finds the daemon or starts one. An older daemon is replaced; a newer one never is. */
export async function ensureDaemon(paths: Paths, signal?: AbortSignal): Promise<DaemonRecord> {
  const deadline = Date.now() + LIMITS.daemonAnswerMs;
  let child: ChildProcess | undefined;
  let launches = 0;
  let nextLaunchAt = 0;
  let silence: ForgeError | undefined;
  while (Date.now() < deadline) {
    silence = undefined;
    const found = await findDaemon(paths, (error) => (silence = error));
    signal?.throwIfAborted();
    // What this client just started is the best there is, even if the files on disk are older than the running code.
    if (found && (!isNewer(BUILD, found.build) || found.record.pid === child?.pid)) return compatible(found);
    if (found) {
      const reason = `version ${BUILD.version}, a newer build, replaces it`;
      await callOnce(found.record, (api) =>
        api.daemon.stop.mutate({ reason }, { signal: AbortSignal.timeout(HELLO_MS) }),
      );
    } else if (child?.exitCode !== null && launches < MAX_LAUNCHES && Date.now() >= nextLaunchAt) {
      // The last one may have lost the lock to a daemon that was on its way out.
      child = launchDaemon(paths);
      nextLaunchAt = Date.now() + RELAUNCH_MS * ++launches;
    }
    await sleep(POLL_MS);
  }
  const message = `The pi-forge daemon did not answer within ${LIMITS.daemonAnswerMs / 1000} s. Its log is ${paths.log}.`;
  throw silence ?? new ForgeError("SERVICE_UNAVAILABLE", message);
}

function compatible({ record, build }: Found): DaemonRecord {
  if (build.protocol === BUILD.protocol) return record;
  throw new ForgeError(
    "SERVICE_UNAVAILABLE",
    `The running daemon is pi-forge ${build.version}, too new for this ${BUILD.version}. Update it, then restart Pi.`,
  );
}

/** Without a stack there is nothing for a daemon to do. */
export function hasStacks(paths: Paths, trusted: boolean): boolean {
  return hasStacksIn(paths, "global") || (trusted && hasProjectStacks(paths));
}

/** Whether there are stacks that a Pi loses by not trusting the project. */
export function hasProjectStacks(paths: Paths): boolean {
  return hasStacksIn(paths, "project");
}

function hasStacksIn({ stackFolders }: Paths, scope: Scope): boolean {
  return stackFolders.some((folder) => folder.scope === scope && stackFileNames(folder.dir).length > 0);
}

export function hasProjectModules(paths: Paths): boolean {
  return paths.forge.project !== paths.forge.global && namesIn(moduleFolder(paths, "project")).length > 0;
}
