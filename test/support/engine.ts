import { join } from "node:path";
import { Catalog } from "../../daemon/engine/catalog.ts";
import { Engine } from "../../daemon/engine/engine.ts";
import { requireLoaded, resolveStack } from "../../daemon/store/resolve.ts";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { type Scratch, test as base } from "./scratch.ts";
import { block, load, ROOT } from "./stacks.ts";

/** A module that registers one macro. `render` is the source of its renderer. */
export function macroModule(name: string, render: string): string {
  return `export default (api) => { api.registerMacro({ name: "${name}", render: ${render} }); };`;
}

/** The built worker, on a scratch project's modules. */
class RunningEngine {
  readonly engine: Engine;
  readonly catalog: Catalog;

  constructor(private readonly scratch: Scratch) {
    const host = { renderInPi: () => Promise.reject(new Error("No Pi is attached.")), logRequest() {} };
    this.engine = new Engine(join(ROOT, "dist/worker.js"), scratch.paths, host);
    this.catalog = new Catalog(scratch.paths, this.engine, () => {});
  }

  write(name: string, source: string, scope: "project" | "home" = "project"): string {
    return this.scratch.write(`${scope}/.pi/forge/extensions/${name}`, source);
  }

  /** What a schema 1 block prints, and what rendering it reports. */
  async render(content: string, projectCode = true): Promise<{ text: string; findings: string[] }> {
    const resolved = requireLoaded(resolveStack(load({ items: [block("main", content)] })));
    const { system, findings } = await this.engine.runOn(resolved, (jobs) =>
      jobs.preview(resolved.digest, { projectCode }, {}),
    );
    return { text: system, findings: findings.map(({ message }) => message) };
  }

  async problems(projectCode = true): Promise<string[]> {
    return (await this.catalog.report({ projectCode }, true)).diagnostics.map(formatDiagnostic);
  }
}

export const test = base.extend<{ modules: RunningEngine }>({
  modules: async ({ scratch }, use) => {
    const modules = new RunningEngine(scratch);
    await use(modules);
    await modules.engine.stop();
  },
});
