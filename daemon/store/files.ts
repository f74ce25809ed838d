import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, lstatSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import stubborn from "stubborn-fs";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import { isInside } from "../lifecycle/paths.ts";

const RENAME_MS = 1000;

export function checkFileSize(bytes: number, subject = "The file"): void {
  if (bytes <= LIMITS.fileBytes) return;
  throw new ForgeError("PAYLOAD_TOO_LARGE", `${subject} is larger than the limit of ${megabytes(LIMITS.fileBytes)}.`);
}

export function readBytes(file: string): Buffer {
  const stats = statSync(file);
  if (!stats.isFile()) throw new ForgeError("BAD_REQUEST", "This is not a regular file.");
  checkFileSize(stats.size);
  return readFileSync(file);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new ForgeError("BAD_REQUEST", "The file is not UTF-8 text. Save it again with the encoding UTF-8.");
  }
}

/** Changes whenever the file does. */
export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return errorText(error);
  }
}

/** Where a path leads once links are followed, though its last parts may not exist yet. */
export function realLocation(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new ForgeError("FORBIDDEN", `${path} is a link that leads nowhere.`);
  return join(realLocation(dirname(path)), basename(path));
}

export function requireInside(dir: string, path: string): void {
  if (isInside(realLocation(dir), realLocation(path))) return;
  throw new ForgeError("FORBIDDEN", `${path} leads outside ${dir}, so it is not written.`);
}

/** On Windows a virus scanner or an indexer may hold either file for a moment. */
export function renameFile(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: RENAME_MS })(from, to);
}

/**
 * Replaces a file in one step, or leaves it as it was. The libraries for this ignore a short write, and so put half
 * a file in place when the disk fills up.
 */
export function writeAtomically(file: string, data: string | Uint8Array, mode?: number): void {
  const target = realLocation(file);
  const draft = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    const keptMode = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
    writeFileSync(draft, data, { flag: "wx", mode: keptMode, flush: true });
    if (keptMode !== undefined) chmodSync(draft, keptMode);
    renameFile(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new ForgeError(
      "INTERNAL_SERVER_ERROR",
      `${file} could not be written, and is unchanged: ${errorText(error)}`,
    );
  }
}
