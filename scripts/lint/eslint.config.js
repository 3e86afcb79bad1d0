// Paths are relative to the repository's root, where `scripts/lint/run` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", "**/target/", "**/.soakd/", "**/generated/"] },
  js.configs.recommended,
  { rules: { "eqeqeq": ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["scripts/**/*.{js,mjs}"],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  {
    files: ["{daemon,probes,reports}/**/*.{js,mjs}"],
    languageOptions: { globals: globals.browser },
  },
  {
    // Classic scripts that are concatenated and share their top-level scope. tsc reports undefined names in them.
    files: ["daemon/src/export/helpers/*.js", "daemon/demo/rules.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-unused-vars": ["error", { vars: "local" }],
      "no-undef": "off",
      "no-redeclare": ["error", { builtinGlobals: false }],
      // Another file may assign the variable.
      "prefer-const": "off",
      "no-unassigned-vars": "off",
    },
  },
  {
    // Fixtures share globals with their pages and with each other.
    files: ["daemon/tests/pages/**/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": "off" },
  },
];
