import { LIMITS, megabytes } from "../../shared/limits.ts";
import type { Inputs } from "../connection/api.ts";
import { t } from "../i18n/index.ts";

export type Upload = Pick<Inputs["stacks"]["import"], "fileName" | "data">;

export const ACCEPTED_FILES = ".json,.jsonc,.png,.charx,.jpg,.jpeg";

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
