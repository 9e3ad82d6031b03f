import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(js.configs.recommended, typescript.configs.recommended, typescript.configs.stylistic, {
  rules: { eqeqeq: "error" },
});
