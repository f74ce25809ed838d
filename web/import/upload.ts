import { mayHoldAgents, MOST_AGENT_FILES, SKIPPED_FOLDERS } from "../../shared/agent-files.ts";
import { LIMITS, megabytes } from "../../shared/limits.ts";
import type { Inputs } from "../connection/api.ts";
import { t } from "../i18n/index.ts";

export type Upload = Pick<Inputs["stacks"]["import"], "fileName" | "data" | "files">;

export const ACCEPTED_FILES = ".json,.jsonc,.png,.charx,.jpg,.jpeg,.md,.mdc,.cursorrules";

/** The file's bytes go as they are: the daemon decodes them, and tells what kind of file it is. */
export async function uploadOf(file: File): Promise<Upload> {
  if (file.size > LIMITS.fileBytes)
    throw new Error(t("import.tooLarge", { name: file.name, limit: megabytes(LIMITS.fileBytes) }));
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(t("import.unreadable", { name: file.name })));
    reader.readAsDataURL(file);
  });
  return { fileName: file.name, data: address.split(";base64,")[1] ?? "" };
}

/** The agent and rule files among a folder's, each with its path from that folder's parent. */
export async function folderUploadOf(all: File[]): Promise<Upload> {
  const name = all[0]?.webkitRelativePath.split("/")[0] ?? "";
  const wanted = all.filter(
    ({ webkitRelativePath: path }) =>
      mayHoldAgents(path) && !path.split("/").some((part) => SKIPPED_FOLDERS.includes(part)),
  );
  if (wanted.length > MOST_AGENT_FILES || wanted.reduce((sum, { size }) => sum + size, 0) > LIMITS.fileBytes)
    throw new Error(t("import.folderTooLarge", { name, count: MOST_AGENT_FILES, limit: megabytes(LIMITS.fileBytes) }));
  const files = wanted.map(async (file) => ({ path: file.webkitRelativePath, data: (await uploadOf(file)).data }));
  return { fileName: name, data: "", files: (await Promise.all(files)).sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
