import type { Diagnostic } from "../../shared/diagnostics.ts";

/** The props that every form field takes. */
export interface FieldProps {
  label: string;
  hint?: string;
  problems?: Pick<Diagnostic, "level" | "message">[];
  /** Only screen readers get the label. */
  unlabelled?: boolean;
}
