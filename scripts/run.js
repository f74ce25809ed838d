// Every npm script comes through here, so that each works on a fresh clone. This must run on Node 20.
import { build } from "./build.js";
import { ensureChromium, ensurePackages, ensureNode, run } from "./toolchain.js";

const [name, ...args] = process.argv.slice(2);

const TASKS = {
  prepare: () => build(),
  build: () => build({ force: true }),
  lint: () => {
    run("eslint", "--max-warnings=0", ".");
    run("prettier", "--check", "--log-level=warn", ".");
    run("depcruise", "shared", "daemon", "pi-client", "web");
    run("knip");
  },
  format: () => run("prettier", "--write", "--log-level=warn", "."),
  typecheck: () => run("vue-tsc"),
  start: () => {
    build();
    run("node", "e2e/demo.ts");
  },
  test: () => {
    build();
    run("vitest", "run", ...args);
    if (args.length) return;
    ensureChromium();
    run("playwright", "test", "--pass-with-no-tests");
  },
  bench: () => {
    build();
    run("node", "test/bench/main.ts", ...args);
  },
  screenshot: () => {
    build();
    ensureChromium();
    run("node", "e2e/editor/screenshot.ts");
  },
};

try {
  ensureNode();
  ensurePackages();
  TASKS[name]();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
