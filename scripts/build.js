import { readdirSync } from "node:fs";
import { join } from "node:path";
import { modifiedAt, ROOT, run } from "./toolchain.js";

function newestIn(dir) {
  const files = readdirSync(join(ROOT, dir), { recursive: true });
  return Math.max(...files.map((file) => modifiedAt(join(dir, file))));
}

function isStale(output, config, dirs) {
  return modifiedAt(output) < Math.max(modifiedAt("package.json"), modifiedAt(config), ...dirs.map(newestIn));
}

export function build({ force = false } = {}) {
  if (force || isStale("dist/stack.schema.json", "tsdown.config.ts", ["shared", "daemon", "pi-client"])) {
    run("tsdown", "--log-level=warn");
    run("node", "scripts/write-schema.ts");
  }
  if (force || isStale("dist/web/index.html", "vite.config.ts", ["shared", "web"])) run("vite", "build");
}
