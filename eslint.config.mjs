import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  // The projects are input for other tools, and one has an ESLint configuration of its own.
  { ignores: ['build*/', 'tests/transparency/projects/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  ...typescript.configs.strict.map((config) => ({ ...config, files: ['viewer/**/*.ts'] })),
  { files: ['tests/e2e/{diff,exports,page_finding,view}.test.mjs'], languageOptions: { globals: globals.browser } },
  { files: ['src/runtimes/*/*.js'], languageOptions: { sourceType: 'script' } },
  { files: ['bench/workloads/*.js', 'tests/programs/gjs/*'], languageOptions: { globals: { print: 'readonly', ARGV: 'readonly', imports: 'readonly' } } },
];
