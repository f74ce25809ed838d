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
function bundle(name: string, entry: string, sibling?: string): UserConfig {
  return {
    ...common,
    entry: { [name]: entry },
    deps: { alwaysBundle: [/^@trpc\//, "zod"], neverBundle: [PI_PACKAGES], onlyBundle: false },
    outputOptions: { codeSplitting: false },
    plugins: [
      {
        name: "sibling-bundle",
        resolveId: (id) => (id === sibling ? { id: id.replace(/ts$/, "js"), external: true } : null),
      },
    ],
  };
}

export default defineConfig([
  // Pi lists an extension by the name of its file.
  bundle("pi-forge", "pi-client/index.ts", "./extension.ts"),
  bundle("extension", "pi-client/extension.ts"),
  bundle("daemon", "daemon/main.ts"),
  bundle("worker", "daemon/engine/worker.ts"),
  bundle("client", "daemon/client/public.ts"),
  { ...bundle("bin", "daemon/cli/bin.ts", "./cli.ts"), target: "node14" },
  bundle("cli", "daemon/cli/cli.ts"),
  {
    ...common,
    entry: { index: "pi-client/index.ts", client: "daemon/client/public.ts" },
    outDir: "dist/types",
    clean: true,
    dts: { dtsOnly: true },
    deps: { onlyBundle: false },
  },
]);
