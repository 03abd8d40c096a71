import js from '@eslint/js';

export default [
  js.configs.recommended,
  { rules: { curly: 'error', eqeqeq: 'error', 'prefer-const': 'error', complexity: ['warn', 12], 'no-param-reassign': 'error' } },
  { files: ['vendor/**'], languageOptions: { sourceType: 'commonjs' }, linterOptions: { noInlineConfig: true } },
];
