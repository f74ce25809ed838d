import type { Diagnostic } from "../../shared/diagnostics.ts";

/** The props that every form field takes. */
export interface FieldProps {
  label: string;
  hint?: string;
  problems?: Pick<Diagnostic, "level" | "message">[];
  /** Only screen readers get the label. */
  unlabelled?: boolean;
}

/** For a text whose line breaks matter, which a one-line field would hide. */
export function escaped(text: string): string {
  return text.replace(/[\\\n]/g, (char) => (char === "\n" ? "\\n" : "\\\\"));
}

export function unescaped(text: string): string {
  return text.replace(/\\[\\n]/g, (pair) => (pair === "\\n" ? "\n" : "\\"));
}
