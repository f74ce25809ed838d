import { chmodSync, mkdirSync } from "node:fs";
import { delimiter } from "node:path";
import { type ModelChoice, PI_CLI, type Project } from "./project.ts";

/** Per million tokens. Each of the stand-in's replies then costs $0.069. */
const PRICES = { input: 1000, output: 1000, cacheRead: 100, cacheWrite: 0 };

/** Puts Pi on the project's PATH with the offline model as its default, and gives it a temporary folder of its own. */
export function prepareRuns(project: Project, settings: object = {}): void {
  chmodSync(project.write("~/bin/pi", `#!/bin/sh\nexec "${process.execPath}" "${PI_CLI}" "$@"\n`), 0o755);
  mkdirSync(project.path("~/tmp"), { recursive: true });
  project.env.TMPDIR = project.path("~/tmp");
  project.env.PATH = project.path("~/bin") + delimiter + project.env.PATH;
  const { provider, id } = project.addModel({ model: { cost: PRICES } as ModelChoice["model"] });
  project.write("~/.pi/agent/settings.json", { defaultProvider: provider, defaultModel: id, ...settings });
}
