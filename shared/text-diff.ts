import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

const DIFF_TIMEOUT_MS = 3000;

/** A unified diff, or nothing if the texts are equal. */
export function unifiedDiff(names: [string, string], before: string, after: string): string {
  if (before === after) return "";
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(...names, before, after, undefined, undefined, options) ??
    "The two differ in too many places to list.\n"
  );
}
