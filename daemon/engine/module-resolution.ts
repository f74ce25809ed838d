import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { fileURLToPath } from "node:url";

const OUR_NAMES = ["pi-forge", "@zihanw/pi-forge"];

/** Makes imports of this package reach `apiUrl`, and frees users' modules from the "type" of their project. */
export function resolveModulesTo(apiUrl: string): void {
  registerHooks({
    resolve(specifier, context, next) {
      if (OUR_NAMES.includes(specifier)) return { url: apiUrl, format: "module", shortCircuit: true };
      const resolved = next(specifier, context);
      const extension = /^file:(?!.*\/node_modules\/).*\/extensions\/.*\.(ts|js)$/.exec(resolved.url)?.[1];
      if (!extension) return resolved;
      const isModule = /^\s*(export\b|import\b(?!\s*\())|;\s*export\b/m.test(
        readFileSync(fileURLToPath(resolved.url), "utf8"),
      );
      return { ...resolved, format: (isModule ? "module" : "commonjs") + (extension === "ts" ? "-typescript" : "") };
    },
  });
}
