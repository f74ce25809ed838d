import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e/editor",
  testMatch: "*.spec.ts",
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
});
