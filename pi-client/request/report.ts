import { type Diagnostic, formatDiagnostic } from "../../shared/diagnostics.ts";
import type { ActiveStack } from "../../shared/pi-protocol.ts";
import type { RuleCount } from "../../shared/plan.ts";
import type { Output } from "../output.ts";

const WARNINGS_PER_REQUEST = 5;

/** What became of the last request. It warns as that happens, and keeps it for `/preset diagnostics`. */
export class Report {
  problems: string[] = [];
  ruleCounts: RuleCount[] = [];
  /** Of the latest run. */
  readonly finalizeCounts = new Map<string, RuleCount>();

  constructor(private readonly output: Output) {}

  startRun(): void {
    this.finalizeCounts.clear();
  }

  noteRequest({ revision }: ActiveStack, diagnostics: Diagnostic[], ruleCounts: RuleCount[]): void {
    [this.problems, this.ruleCounts] = [diagnostics.map(formatDiagnostic), ruleCounts];
    const warnings = diagnostics.filter(({ level }) => level !== "advice").map(formatDiagnostic);
    const more = warnings.length - WARNINGS_PER_REQUEST;
    for (const warning of warnings.slice(0, WARNINGS_PER_REQUEST)) this.output.warnOnce(warning, revision);
    if (more > 0) this.output.warnOnce(`${more} more: /preset diagnostics`, revision);
  }

  noteFailure(message: string): void {
    [this.problems, this.ruleCounts] = [[message], []];
    this.output.fail(message);
  }
}
