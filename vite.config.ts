import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vite";

export default defineConfig({
  root: "web",
  logLevel: "warn",
  plugins: [vue()],
  // The daemon puts a new nonce in its place for each page that it serves.
  html: { cspNonce: "__CSP_NONCE__" },
  // One bundle is the quickest over loopback, and an open tab never asks for a chunk that an upgrade has removed.
  build: { outDir: "../dist/web", emptyOutDir: true, chunkSizeWarningLimit: 1500 },
});
