import js from "@eslint/js";
import vue from "eslint-plugin-vue";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const NO_PI = { regex: "^@earendil-works/", message: "Only pi-client imports Pi." };
const NO_NODE = { regex: "^node:", message: "This code does no I/O." };
const only = (regex, message) => ({ regex, message });

/** Imports point one way. */
function boundary(files, ...patterns) {
  return { files, rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", ".toolchain", "test-results"] },
  js.configs.recommended,
  ts.configs.recommended,
  vue.configs["flat/recommended-error"],
  {
    languageOptions: { globals: globals.node },
    rules: {
      // Prettier owns the layout.
      ...vue.configs["no-layout-rules"].rules,
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["{shared,daemon,pi-client,web}/**/*.{ts,vue}"],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, extraFileExtensions: [".vue"] } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["web/**/*.vue"],
    extends: [vue.configs["flat/base"]],
    languageOptions: { globals: globals.browser, parserOptions: { parser: ts.parser } },
    // An optional prop's type already says that it may be undefined.
    rules: { "vue/require-default-prop": "off" },
  },
  { files: ["{test,e2e}/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  boundary(["shared/**"], NO_PI, NO_NODE, only("^\\.\\./", "shared imports nothing of ours.")),
  boundary(["daemon/**"], NO_PI, only("/(pi-client|web)/", "The daemon does not know its clients.")),
  boundary(
    ["daemon/compiler/**"],
    NO_PI,
    only("^node:(?!(vm|crypto)$)", "The compiler is pure."),
    only(
      "/(cli|client|engine|import|lifecycle|router|server|sessions|store|worker)/",
      "The compiler imports only shared.",
    ),
  ),
  boundary(["daemon/cli/**"], NO_PI, only("^\\.\\./(?!client/index|runs/|\\.\\./shared/)", "Use daemon/client.")),
  boundary(["pi-client/**"], only("/(web|daemon)/(?!client/index)", "Use daemon/client.")),
  boundary(
    ["web/**/*.{ts,vue}"],
    NO_PI,
    NO_NODE,
    only("/(pi-client|daemon)/(?!router/index)", "The editor imports only the router's type."),
    { regex: "/daemon/router/index", allowTypeImports: true, message: "Import only its type." },
  ),
);
