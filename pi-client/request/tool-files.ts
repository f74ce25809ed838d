/** Which file a call means. Pi does not export its own resolver, so a test holds this one to it. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { FileChange } from "../../shared/pi-protocol.ts";
import { compareVersions } from "../../shared/versions.ts";
import type { Host } from "../host.ts";

/** Before this release, Pi drops a leading @ and makes spaces plain, and only `read` tries other spellings. */
const PATHS_AS_WRITTEN = "1.11";
const ODD_SPACE = /[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g;
const SHELL_DRIVE = /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i;

/** How macOS may have stored a name that the model typed plainly. */
function spellingsOf(file: string): string[] {
  const decomposed = file.normalize("NFD");
  const curly = [file, decomposed].map((name) => name.replaceAll("'", "\u2019"));
  return [file, file.replace(/ ([AP]M\.)/gi, "\u202F$1"), decomposed, ...curly];
}

/** There is none for a `file:` URL that names no file here, and the tool then fails. */
export function toolTarget(tool: string, path: string, { ctx: { cwd }, lib }: Host): string | undefined {
  const isAsWritten = compareVersions(lib.agent.VERSION, PATHS_AS_WRITTEN) >= 0;
  let plain = isAsWritten ? path : path.replace(ODD_SPACE, " ").replace(/^@/, "");
  if (process.platform === "win32") plain = plain.replace(SHELL_DRIVE, "$1:/$2").replace(/^~\\/, "~/");
  try {
    if (plain.startsWith("file://")) plain = fileURLToPath(plain);
  } catch {
    return undefined;
  }
  const file = resolve(
    cwd,
    plain.replace(/^~(?=$|\/)/, () => homedir()),
  );
  if (tool !== "read" && !(isAsWritten && tool === "edit")) return file;
  const names = isAsWritten ? [file, resolve(cwd, relative(cwd, file).replace(ODD_SPACE, " "))] : [file];
  return names.flatMap(spellingsOf).find((name) => existsSync(name)) ?? file;
}

/** The file that a `write` or an `edit` changes, and how. */
export function fileChangesOf({ toolName, input }: ToolCallEvent): { path: string; changes: FileChange[] } | undefined {
  const { path, content, edits } = input as { path?: string; content?: string; edits?: FileChange[] };
  const changes = { write: content === undefined ? undefined : [{ newText: content }], edit: edits }[toolName];
  return path && changes ? { path, changes } : undefined;
}

/** The present text of the file that a call changes, if there is one. */
export function targetText(call: ToolCallEvent, host: Host): string | undefined {
  const path = fileChangesOf(call)?.path;
  const target = path && toolTarget(call.toolName, path, host);
  return target && statSync(target, { throwIfNoEntry: false })?.isFile() ? readFileSync(target, "utf8") : undefined;
}
