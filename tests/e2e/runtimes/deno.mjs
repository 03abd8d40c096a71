import path from 'node:path';
import { denos, quietly } from '../../deno_and_bun/releases.mjs';
import { program, root, scratch } from '../harness.mjs';

function tscWorkload(deno) {
  const folder = scratch();
  const tsc = [path.join(root, 'node_modules/typescript/lib/tsc.js'), '--target', 'es2022', '--typeRoots', folder, '--outDir', folder, program('shapes.ts')];
  return { command: [...quietly(), deno, 'run', '--allow-all', ...tsc], output: path.join(folder, 'shapes.js') };
}

// Deno runs most of Node's programs.
export default denos.map(({ label, path: deno }) => {
  const run = (name, v8Flags = '--expose-gc') => [...quietly(), deno, 'run', '--allow-all', `--v8-flags=${v8Flags}`, program(name)];
  return {
    label,
    needed: deno,
    split: { command: () => run('split.cjs'), runtime: 'deno', source: program('split.cjs'), hotLine: 'sum, 33' },
    depths: { command: () => run('depths.cjs') },
    objects: { command: (mode) => [...run(/leak|tight/.test(mode) ? 'leaky_server.cjs' : 'objects.cjs'), mode], smallSize: 40, pairs: ['Short', 'Medium'] },
    knownHeap: { command: () => run('known_heap.cjs') },
    dropped: { command: () => run('dropped.cjs', '--expose-gc,--no-concurrent-recompilation') },
    calls: null,
    stress: { command: () => run('stress.cjs'), snapshotRuns: 1 },
    workloads: [{ label: 'tsc', workload: () => tscWorkload(deno), hasSymbols: false }],
    // Deno's own signal stack is too small for instrumented code, and it keeps one that is there already.
    suddenEnd: { command: () => run('deno/sudden_end.mjs'), asanOptions: 'use_sigaltstack=1' },
  };
});
