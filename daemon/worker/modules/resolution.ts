import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { fileURLToPath } from "node:url";

const OUR_NAMES = ["pi-forge", "@zihanw/pi-forge"];
const MODULE_SYNTAX = /^[ \t]*(export\b|import\b(?!\s*\())|;\s*export\b/m;

/** Makes imports of this package reach `apiUrl`, and lets users' modules use `export` in a CommonJS project. */
export function resolveModulesTo(apiUrl: string): void {
  registerHooks({
    resolve(specifier, context, next) {
      if (OUR_NAMES.includes(specifier)) return { url: apiUrl, format: "module", shortCircuit: true };
      const resolved = next(specifier, context);
      const extension = /^file:(?!.*\/node_modules\/).*\/extensions\/.*\.(ts|js)$/.exec(resolved.url)?.[1];
      if (!extension || !MODULE_SYNTAX.test(readFileSync(fileURLToPath(resolved.url), "utf8"))) return resolved;
      return { ...resolved, format: extension === "ts" ? "module-typescript" : "module" };
    },
  });
}
