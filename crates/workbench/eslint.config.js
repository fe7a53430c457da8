import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    files: ["**/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))] },
  },
  { files: ["**/browser/*.js", "benches/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
