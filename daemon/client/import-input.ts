import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { mayHoldAgents, MOST_AGENT_FILES, SKIPPED_FOLDERS } from "../../shared/agent-files.ts";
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
  extends?: string;
  keepTools?: boolean;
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

function* agentFilesIn(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(entry.name)) yield* agentFilesIn(path);
    else if (mayHoldAgents(path) && statSync(path, { throwIfNoEntry: false })?.isFile()) yield path;
  }
}

/** Agent and rule files go with their paths, which tell whose they are and whether they can be linked. */
function sources(cwd: string, path: string): Pick<ImportInput, "fileName" | "data" | "files"> {
  const root = resolve(cwd, expandHome(path));
  const source = (file: string, data: string): { path: string; data: string } => ({
    path: file.replaceAll(sep, "/"),
    data,
  });
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    const file = upload(cwd, path);
    return { ...file, files: mayHoldAgents(root) ? [source(root, file.data)] : undefined };
  }
  const files: string[] = [];
  for (const file of agentFilesIn(root)) if (files.push(file) > MOST_AGENT_FILES) break;
  if (files.length > MOST_AGENT_FILES || files.reduce((sum, file) => sum + statSync(file).size, 0) > LIMITS.fileBytes) {
    const limit = `${MOST_AGENT_FILES} files or ${megabytes(LIMITS.fileBytes)} of Markdown`;
    throw new ForgeError("PAYLOAD_TOO_LARGE", `${root} holds more than ${limit}. Name a folder inside it.`);
  }
  return {
    fileName: basename(root),
    data: "",
    files: files.sort().map((file) => source(file, readFileSync(file, "base64"))),
  };
}

function assignment(text: string): [string, string] {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new ForgeError("BAD_REQUEST", `--set takes name=value, and got ${quote(text)}.`);
  return [name, value];
}

export function importInput(cwd: string, path: string, options: ImportOptions): ImportInput {
  const { id, characterId, set, card, into, keepTools, dryRun, overwrite } = options;
  if (characterId !== undefined && !/^-?\d+$/.test(characterId)) {
    throw new ForgeError("BAD_REQUEST", `--character-id takes a number such as 100001, and got ${quote(characterId)}.`);
  }
  return {
    set: set && Object.fromEntries(set.map(assignment)),
    characterId: characterId === undefined ? undefined : Number(characterId),
    card: card === undefined ? undefined : upload(cwd, card),
    ...sources(cwd, path),
    id,
    into,
    extends: options.extends,
    keepTools,
    dryRun,
    overwrite,
  };
}
