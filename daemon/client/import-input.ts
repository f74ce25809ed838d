import { readFileSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import { quote } from "../../shared/text.ts";
import { expandHome } from "../lifecycle/paths.ts";
import type { DaemonApi } from "./transport.ts";

/** The options of an import, as they are typed. */
export interface ImportOptions {
  id?: string;
  characterId?: string;
  set?: string[];
  card?: string;
  into?: string;
  dryRun?: boolean;
  overwrite?: boolean;
}

type ImportInput = Parameters<DaemonApi["stacks"]["import"]["mutate"]>[0];

/** The client reads the file, so that no procedure reads a path of its caller's choice. */
function upload(cwd: string, path: string): { fileName: string; data: string } {
  const file = resolve(cwd, expandHome(path));
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new ForgeError("NOT_FOUND", `${file} is not a file. Check the path.`);
  if (stats.size > LIMITS.fileBytes) {
    throw new ForgeError("PAYLOAD_TOO_LARGE", `${file} is larger than the limit of ${megabytes(LIMITS.fileBytes)}.`);
  }
  return { fileName: basename(file), data: readFileSync(file, "base64") };
}

function assignment(text: string): [string, string] {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new ForgeError("BAD_REQUEST", `--set takes name=value, and got ${quote(text)}.`);
  return [name, value];
}

export function importInput(cwd: string, path: string, options: ImportOptions): ImportInput {
  const { id, characterId, set, card, into, dryRun, overwrite } = options;
  if (characterId !== undefined && !/^-?\d+$/.test(characterId)) {
    throw new ForgeError("BAD_REQUEST", `--character-id takes a number such as 100001, and got ${quote(characterId)}.`);
  }
  return {
    set: set && Object.fromEntries(set.map(assignment)),
    characterId: characterId === undefined ? undefined : Number(characterId),
    card: card === undefined ? undefined : upload(cwd, card),
    ...upload(cwd, path),
    id,
    into,
    dryRun,
    overwrite,
  };
}
