import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vite";

export default defineConfig({
  root: "web",
  logLevel: "warn",
  plugins: [vue()],
  // The daemon puts a new nonce in its place for each page that it serves.
  html: { cspNonce: "__CSP_NONCE__" },
  build: { outDir: "../dist/web", emptyOutDir: true },
});
