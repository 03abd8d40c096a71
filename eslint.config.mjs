import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['src/runtimes/javascript/*.js'], languageOptions: { sourceType: 'script' } },
  { files: ['bench/workloads/*.js', 'tests/programs/gjs/*'], languageOptions: { globals: { print: 'readonly', ARGV: 'readonly', imports: 'readonly' } } },
];
