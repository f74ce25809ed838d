import { defineConfig, type UserConfig } from "tsdown";
import manifest from "./package.json" with { type: "json" };

const PI_PACKAGES = /^@earendil-works\//;

const common: UserConfig = {
  platform: "node",
  target: "node22",
  fixedExtension: false,
  clean: false,
  dts: false,
  checks: { pluginTimings: false },
  define: { __BUILD__: JSON.stringify({ version: manifest.version, builtAt: Date.now() }) },
  // jsonc-parser's "main" is a UMD file that cannot be bundled.
  inputOptions: { resolve: { mainFields: ["module", "main"] } },
};

/** One file with all that it needs inside, since each further file that Node has to find slows Pi's start. */
function bundle(file: string, entry: string, sibling?: string): UserConfig {
  return {
    ...common,
    entry,
    deps: { alwaysBundle: [/^@trpc\//, "zod"], neverBundle: [PI_PACKAGES], onlyBundle: false },
    outputOptions: { codeSplitting: false, entryFileNames: file },
    plugins: [
      {
        name: "sibling-bundle",
        resolveId: (id) => (id === sibling ? { id: id.replace(/ts$/, "js"), external: true } : null),
      },
    ],
  };
}

export default defineConfig([
  bundle("index.js", "pi-client/index.ts", "./extension.ts"),
  // Pi lists an extension by the name of its file. It leaves a .js file to Node, which would load a second copy of Pi
  // if one is installed nearby; a .ts file gets the running Pi's own modules.
  bundle("pi-forge.ts", "pi-client/index.ts", "./extension.ts"),
  bundle("extension.js", "pi-client/extension.ts", "./secretlint.ts"),
  bundle("daemon.js", "daemon/main.ts", "./secretlint.ts"),
  bundle("worker.js", "daemon/worker/main.ts", "./secretlint.ts"),
  bundle("secretlint.js", "daemon/secrets/secretlint.ts"),
  bundle("client.js", "daemon/client/public.ts"),
  bundle("promptfoo.js", "daemon/runs/promptfoo.ts"),
  { ...bundle("bin.js", "daemon/cli/bin.ts", "./cli.ts"), target: "node14" },
  bundle("cli.js", "daemon/cli/cli.ts", "./secretlint.ts"),
  {
    ...common,
    entry: { index: "pi-client/index.ts", client: "daemon/client/public.ts", promptfoo: "daemon/runs/promptfoo.ts" },
    outDir: "dist/types",
    clean: true,
    dts: { dtsOnly: true },
    deps: { onlyBundle: false },
  },
]);
