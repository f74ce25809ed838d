import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The tests mostly wait for other processes, so one worker per core leaves the machine idle.
    maxWorkers: 3,
    // Loading Pi's SDK and the compiler anew for each file would take as long as their tests.
    isolate: false,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    // Node loads the built package as it is, as it does for users.
    server: { deps: { external: [/\/dist\/\w+\.js$/] } },
    include: ["test/**/*.test.ts", "e2e/**/*.test.ts"],
  },
  define: { __BUILD__: JSON.stringify({ version: "0.0.0", builtAt: 0 }) },
});
