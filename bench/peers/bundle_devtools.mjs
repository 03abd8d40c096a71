// Bundles the heap snapshot worker of Chrome's DevTools into the file that is named.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const worker = 'chrome-devtools-frontend/front_end/entrypoints/heap_snapshot_worker';

/**
 * The package lacks this one module, which its own build generates.
 * @type {import('esbuild').Plugin}
 */
const locales = {
  name: 'locales',
  setup({ onResolve, onLoad }) {
    const values = { LOCALES: ['en-US'], BUNDLED_LOCALES: ['en-US'], DEFAULT_LOCALE: 'en-US', REMOTE_FETCH_PATTERN: '', LOCAL_FETCH_PATTERN: '' };
    onResolve({ filter: /\/locales\.js$/ }, () => ({ path: 'locales', namespace: 'generated' }));
    onLoad({ filter: /^/, namespace: 'generated' }, () => ({ contents: JSON.stringify(values), loader: 'json' }));
  },
};

await build({
  stdin: {
    contents: `export * from '${worker}/HeapSnapshotLoader.ts'; export * from '${worker}/HeapSnapshot.ts';`,
    resolveDir: path.dirname(fileURLToPath(import.meta.url)),
  },
  bundle: true,
  format: 'esm',
  platform: 'node',
  logLevel: 'error',
  plugins: [locales],
  outfile: process.argv[2],
});
