import type { JsonPath } from "./json.ts";
import { countOf } from "./text.ts";

/** Advice never fails a check, not even a strict one. */
export type Level = "error" | "warning" | "advice";

export interface Span {
  start: number;
  end: number;
}

/** A problem as a check reports it: by its place in the stack's data. */
export interface Finding {
  level: Level;
  code: string;
  message: string;
  path: JsonPath;
  /** Offsets within the text value at `path`. */
  span?: Span;
}

/** A problem as users see it: by its place in a file. */
export interface Diagnostic {
  level: Level;
  code: string;
  message: string;
  file?: string;
  line?: number;
  column?: number;
  /** Such as `items[2].role`. */
  path?: string;
  itemId?: string;
  ruleId?: string;
  /** Offsets within the text value at `path`. */
  span?: Span;
}

export function formatDiagnostic({ level, message, file, line, column, path }: Diagnostic): string {
  const position = [file?.split(/[\\/]/).at(-1), line, column].filter((part) => part !== undefined).join(":");
  const place = [position, path].filter(Boolean).join(" ");
  return [place, level === "error" ? "" : level, message].filter(Boolean).join(": ");
}

export function countLevel(diagnostics: readonly { level: Level }[], level: Level): number {
  return diagnostics.filter((diagnostic) => diagnostic.level === level).length;
}

export function summarizeDiagnostics(diagnostics: readonly Diagnostic[]): string {
  const counts = (["error", "warning"] as const).flatMap((level) => {
    const count = countLevel(diagnostics, level);
    return count ? [countOf(count, level)] : [];
  });
  return counts.join(", ") || "ok";
}
