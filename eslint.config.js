import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["bin/", "dist/", ".tools/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" },
  },
  {
    // Page scripts are classic scripts that Go embeds and calls. They share
    // one global scope, whose names tsc checks across files.
    files: ["internal/**/*.js", "builtins/**/*.js"],
    ignores: ["**/testdata/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
