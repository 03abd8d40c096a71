import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['build*/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  ...typescript.configs.strict.map((config) => ({ ...config, files: ['viewer/**/*.ts'] })),
  { files: ['tests/e2e/{diff,exports,view}.test.mjs'], languageOptions: { globals: globals.browser } },
  { files: ['src/runtimes/javascript/*.js'], languageOptions: { sourceType: 'script' } },
  { files: ['bench/workloads/*.js', 'tests/programs/gjs/*'], languageOptions: { globals: { print: 'readonly', ARGV: 'readonly', imports: 'readonly' } } },
];
