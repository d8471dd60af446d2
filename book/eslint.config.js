import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["web/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // These files are joined into one script. tsc checks the names that they share.
  { files: ["web/stepper/*.js"], rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] } },
  // Some of the tests' functions run in the page.
  { files: ["tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
