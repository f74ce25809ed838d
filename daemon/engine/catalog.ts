import type { ModuleReport, Registrations } from "../../shared/catalog.ts";
import type { Diagnostic } from "../../shared/diagnostics.ts";
import type { MacroInfo } from "../../shared/module-api.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { stampOf } from "../store/files.ts";
import type { Resolution } from "../store/resolve.ts";
import type { Engine } from "./engine.ts";
import type { Audience } from "../worker/renderer.ts";
import { moduleFiles } from "../worker/modules/files.ts";

export interface CatalogReport extends ModuleReport {
  /** Project modules that do not run, for want of consent. */
  awaitingConsent: string[];
  /** A module changed on disk after it was loaded. */
  stale: boolean;
}

/** The macros and slots that a caller can use, and the checks of stacks against them. */
export class Catalog {
  private loadedStamp: string;
  private touched = false;
  private readonly checked = new WeakMap<Resolution, { against: string; diagnostics: Diagnostic[] }>();

  constructor(
    private readonly paths: Paths,
    private readonly engine: Engine,
    private readonly onChange: () => void,
  ) {
    this.loadedStamp = this.stamp();
  }

  async report({ projectCode, pi }: Audience, trusted: boolean): Promise<CatalogReport> {
    const report = await this.engine.run((jobs) => jobs.moduleReport(projectCode));
    for (const kind of ["macros", "slots"] as const) addPackages(report, report[kind], pi?.packages[kind] ?? []);
    const loaded = new Set(report.files.map(({ file }) => file));
    const awaitingConsent = trusted && !projectCode ? this.projectModules().filter((file) => !loaded.has(file)) : [];
    for (const file of awaitingConsent) {
      const message = "This project module does not run until you agree. Run /preset reload in Pi, or pi-forge trust.";
      report.diagnostics.push({ level: "warning", code: "module-needs-consent", message, file });
    }
    return { ...report, awaitingConsent, stale: this.isStale() };
  }

  /** Returns a check that gives all of a stack's diagnostics, from loading and from its content. */
  checker({ macros, slots }: Registrations): (resolution: Resolution) => Promise<Diagnostic[]> {
    const against = JSON.stringify([macros, slots]);
    return async (resolution) => {
      if (!resolution.stack) return resolution.diagnostics;
      const known = this.checked.get(resolution);
      if (known?.against === against) return known.diagnostics;
      const findings = await this.engine.runOn(resolution, (jobs) => jobs.lint(resolution.digest, { macros, slots }));
      const diagnostics = [...resolution.diagnostics, ...resolution.locate(findings)].sort(
        (a, b) => (a.line ?? 0) - (b.line ?? 0),
      );
      this.checked.set(resolution, { against, diagnostics });
      return diagnostics;
    };
  }

  projectModules(): string[] {
    return moduleFiles(this.paths, "project");
  }

  isStale(): boolean {
    return this.touched || this.stamp() !== this.loadedStamp;
  }

  /** Returns whether that was known already. */
  markStale(): boolean {
    const known = this.touched;
    this.touched = true;
    this.onChange();
    return known;
  }

  async reload(): Promise<void> {
    this.touched = false;
    this.loadedStamp = this.stamp();
    await this.engine.reload();
    this.onChange();
  }

  private stamp(): string {
    const files = [...moduleFiles(this.paths, "global"), ...this.projectModules()];
    return files.map((file) => `${file} ${stampOf(file)}`).join("\n");
  }
}

function addPackages(report: ModuleReport, known: MacroInfo[], added: MacroInfo[]): void {
  for (const info of added) {
    const taken = known.find(({ name }) => name === info.name);
    const message = `A Pi package registers "${info.name}", but the name is taken (${taken?.source}).`;
    if (taken) report.diagnostics.push({ level: "warning", code: "duplicate-name", message });
    else known.push({ ...info, source: "a Pi package" });
  }
}
