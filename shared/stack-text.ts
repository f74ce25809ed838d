import { type Diagnostic, formatDiagnostic, summarizeDiagnostics } from "./diagnostics.ts";
import { countOf, shorten, table } from "./text.ts";

interface ListedStack {
  id: string;
  selector: string;
  scope: string;
  legacy: boolean;
  name?: string;
  errors: number;
  warnings: number;
}

function healthOf({ errors, warnings }: Pick<ListedStack, "errors" | "warnings">): string {
  return (
    [errors && countOf(errors, "error"), warnings && countOf(warnings, "warning")].filter(Boolean).join(", ") || "ok"
  );
}

export function stacksText(stacks: ListedStack[], active?: string): string {
  const row = (stack: ListedStack): string[] => [
    `${stack.selector === active ? "*" : " "} ${stack.id}`,
    stack.legacy ? "legacy" : stack.scope,
    healthOf(stack),
    shorten(stack.name ?? "", 60),
  ];
  return table(stacks.map(row));
}

export function validationText(id: string, diagnostics: Diagnostic[]): string {
  return [...diagnostics.map(formatDiagnostic), `${id}: ${summarizeDiagnostics(diagnostics)}`].join("\n");
}
