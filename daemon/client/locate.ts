import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { BUILD, type Build, isNewer } from "../lifecycle/build.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { type DaemonRecord, readRecord } from "../lifecycle/record.ts";
import { STATE_REMEDY } from "../lifecycle/state-folder.ts";
import { isOurDaemon, launchDaemon } from "./launch.ts";
import { type DaemonApi, Transport } from "./transport.ts";

const HELLO_MS = 2000;
const POLL_MS = 10;
const RELAUNCH_MS = 400;
const MAX_LAUNCHES = 6;
const REPLACED = `version ${BUILD.version}, a newer build, replaces it`;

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

async function askToStop(record: DaemonRecord, reason: string): Promise<void> {
  await callOnce(record, (api) => api.daemon.stop.mutate({ reason }, { signal: AbortSignal.timeout(HELLO_MS) }));
}

/**
 * Whoever else has a record's port or pid by now cannot know the instance id. A port that takes the call and says
 * nothing is `silent`, as a paused or hung daemon's is.
 */
async function greet(record: DaemonRecord | undefined): Promise<{ found?: Found; silent?: DaemonRecord }> {
  if (!record) return {};
  const limit = AbortSignal.timeout(HELLO_MS);
  const hello = await callOnce(record, (api) => api.daemon.hello.query(undefined, { signal: limit }));
  if (hello?.instance === record.instance) return { found: { record, build: hello.build } };
  return !hello && limit.aborted ? { silent: record } : {};
}

function silenceOf({ pid }: DaemonRecord): ForgeError {
  const message = `The daemon (pid ${pid}) does not answer. If that lasts, pi-forge stop ends it; no stack or session is lost.`;
  return new ForgeError("SERVICE_UNAVAILABLE", message);
}

/** The project's daemon, if one answers. `onSilence` hears of one that hangs. */
export async function findDaemon(paths: Paths, onSilence?: (error: ForgeError) => void): Promise<Found | undefined> {
  const { found, silent } = await greet(readRecord(paths));
  if (silent) onSilence?.(silenceOf(silent));
  return found;
}

/** Finds the daemon or starts one. An older daemon is replaced; a newer one never is. */
export async function ensureDaemon(paths: Paths, signal?: AbortSignal): Promise<DaemonRecord> {
  const deadline = Date.now() + LIMITS.daemonAnswerMs;
  let child: ChildProcess | undefined;
  let launches = 0;
  let nextLaunchAt = 0;
  let silence: ForgeError | undefined;
  let lostLock = false;
  while (Date.now() < deadline) {
    silence = undefined;
    const found = await findDaemon(paths, (error) => (silence = error));
    signal?.throwIfAborted();
    // What this client just started is the best there is, even if the files on disk are older than the running code.
    if (found && (!isNewer(BUILD, found.build) || found.record.pid === child?.pid)) return compatible(found);
    lostLock ||= child?.exitCode === 0;
    const isStarting = child?.exitCode === null && child.signalCode === null;
    if (found) {
      await askToStop(found.record, REPLACED);
    } else if (!isStarting && launches < MAX_LAUNCHES && Date.now() >= nextLaunchAt) {
      if (!launches) await replaceDaemonAtHome(paths);
      // The last one may have been killed, or have lost the lock to a daemon that was on its way out.
      child = launchDaemon(paths);
      nextLaunchAt = Date.now() + RELAUNCH_MS * ++launches;
    }
    await sleep(POLL_MS);
  }
  const message =
    lostLock && !child?.exitCode
      ? `A daemon that cannot be reached from here holds ${paths.state}, as when hosts share that folder. ${STATE_REMEDY}`
      : `The pi-forge daemon did not answer within ${LIMITS.daemonAnswerMs / 1000} s. Its log is ${paths.log}.`;
  throw silence ?? new ForgeError("SERVICE_UNAVAILABLE", message);
}

/** An older daemon keeps its record in the home folder, wherever this client's state folder is. */
async function replaceDaemonAtHome({ state, homeState }: Paths): Promise<void> {
  if (homeState === state) return;
  const { found } = await greet(readRecord({ state: homeState }));
  if (found && isNewer(BUILD, found.build)) await askToStop(found.record, REPLACED);
}

function compatible({ record, build }: Found): DaemonRecord {
  if (build.protocol === BUILD.protocol) return record;
  throw new ForgeError(
    "SERVICE_UNAVAILABLE",
    `The running daemon is pi-forge ${build.version}, too new for this ${BUILD.version}. Update it, then restart Pi.`,
  );
}

/** Asks the daemon to stop, and kills one that hangs. Returns whether there was one. */
export async function stopDaemon(paths: Paths, reason: string): Promise<boolean> {
  const record = readRecord(paths);
  let { found, silent } = await greet(record);
  if (!found && !silent) return false;
  if (found) await askToStop(found.record, reason);
  // It answers first and exits next.
  while (found) ({ found, silent } = await sleep(POLL_MS).then(() => greet(record)));
  if (!silent) return true;
  if (!isOurDaemon(paths, silent.pid)) {
    const message = `Port ${silent.port} does not answer, and process ${silent.pid} is not surely this project's daemon, so it is left alone. Kill it yourself if it is.`;
    throw new ForgeError("SERVICE_UNAVAILABLE", message);
  }
  // A hung process runs no handler for a gentler signal.
  process.kill(silent.pid, "SIGKILL");
  return true;
}
